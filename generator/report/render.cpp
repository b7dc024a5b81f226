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

}  // namespace

Command Renderer::command(const fs::path& python) {
  if (folder_.empty()) {
    Json builtin = Json::object();
    for (const auto& [path, content] : resources()) {
      if (path.starts_with("templates/")) builtin.add(fs::path(path).filename(), content);
    }
    folder_ = shop_.scratch().make_folder();
    write_file(folder_ / "request.json",
               Json::object({{"builtin", builtin}, {"templates", templates_}}).dump(-1));
  }
  return {.argv = {python, "-c", std::string(resource("generator/report/render.py")), folder_}};
}

void Renderer::start_early() {
  if (started_ || !shop_.runner.has_spare_core()) return;
  const auto found = pythons();
  if (found.empty()) return;
  shop_.runner.hold(command(found[0]));
  started_ = true;
}

Strings Renderer::run(std::string_view data, Inputs& inputs) {
  shop_.console.progress("rendering the outputs");
  Strings tried;
  for (const auto& python : pythons()) {
    const Command renderer = command(python);
    write_file(folder_ / "data.json", data);
    const Finished run =
        std::exchange(started_, false) ? shop_.runner.release() : shop_.runner.run(renderer);
    if (run.ok() && run.out.starts_with('{')) {
      const Json reply = Json::parse(run.out, python);
      for (const auto& path : reply["consulted"].texts()) inputs.optional_content(path);
      return reply["outputs"].texts();
    }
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

Strings render(const Strings& templates, const Json& data, Workshop& shop) {
  const std::string text = data.dump(-1);
  return shop.cache.remember({"render", pack_record(templates), text}, [&](Inputs& inputs) {
    return Renderer(templates, shop).run(text, inputs);
  });
}

}  // namespace kfeat
