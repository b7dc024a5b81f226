#include "report/render.hpp"

#include "support/error.hpp"
#include "support/record.hpp"
#include "support/resources.hpp"

namespace kfeat {
namespace {

constexpr int kNoJinja = 90;
constexpr int kBadTemplate = 91;

// A virtual environment or a version manager often puts a Python without jinja2 first on PATH.
std::vector<fs::path> pythons() {
  if (const std::string chosen = get_env("KFEAT_PYTHON"); !chosen.empty())
    return find_programs(chosen);
  std::vector<fs::path> found;
  for (const char* name : {"python3", "/usr/bin/python3", "/usr/libexec/platform-python"}) {
    for (const auto& path : find_programs(name)) {
      if (!has(found, path)) found.push_back(path);
    }
  }
  return found;
}

Json run_renderer(const Json& request, Workshop& shop) {
  Strings tried;
  for (const auto& python : pythons()) {
    const std::string script(resource("generator/report/render.py"));
    const Finished run =
        shop.runner.run({.argv = {python, "-c", script}, .input = request.dump(-1)});
    if (run.ok() && run.out.starts_with('{')) return Json::parse(run.out, python);
    if (run.code == kBadTemplate) throw bad_input("{}", trim(run.err));
    const auto complaint = lines(run.err);
    tried.push_back(run.code == kNoJinja ? fmt::format("{} has no jinja2\n", python.string())
                                         : fmt::format("{} {}: {}\n", python.string(), run.status(),
                                                       complaint.empty() ? "" : complaint.back()));
  }
  if (const std::string chosen = get_env("KFEAT_PYTHON"); !chosen.empty() && tried.empty())
    tried.push_back(fmt::format("KFEAT_PYTHON is {}, which is no program\n", chosen));
  throw broken(
      "the outputs need Python 3 with jinja2, and {}\n{}fix: install the packages python3 "
      "and python3-jinja2, or set KFEAT_PYTHON to a Python that has jinja2",
      tried.empty() ? "no python3 was found" : "no Python here has it", join(tried, ""));
}

}  // namespace

Strings render(const Strings& templates, const Json& data, Workshop& shop) {
  const Strings key = {"render", pack_record(templates), data.dump(-1)};
  if (const auto entry = shop.cache.load(key)) return unpack_record(entry->value, templates.size());

  shop.console.progress("rendering the outputs");
  Json builtin = Json::object();
  for (const auto& [path, content] : resources()) {
    if (path.starts_with("templates/")) builtin.add(fs::path(path).filename(), content);
  }
  const Json reply = run_renderer(
      Json::object({{"data", data}, {"builtin", builtin}, {"templates", templates}}), shop);
  Strings outputs = reply["outputs"].texts();
  CacheEntry entry{{}, pack_record(outputs)};
  for (const auto& path : reply["consulted"].texts()) entry.inputs.optional_content(path);
  shop.cache.store(key, entry);
  return outputs;
}

}  // namespace kfeat
