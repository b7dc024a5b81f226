#include "engine/report/render.hpp"

#include <nlohmann/json.hpp>

#include "base/support/record.hpp"
#include "base/support/resources.hpp"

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
      if (path.starts_with("templates/")) add_member(builtin, fs::path(path).filename(), content);
    }
    folder_ = context_.scratch().make_folder();
    write_file(folder_ / "request.json",
               dump(Json::object({{"builtin", builtin}, {"templates", templates_}}), -1));
  }
  return {
      .argv = {python, "-c", std::string(resource("generator/engine/report/render.py")), folder_}};
}

void Renderer::start_early() {
  if (started_) return;
  const auto found = pythons();
  started_ = !found.empty() && context_.runner.hold(command(found[0]));
}

Strings Renderer::run(std::string_view data, Inputs& inputs) {
  context_.console.progress("rendering the outputs");
  Strings tried;
  for (const auto& python : pythons()) {
    const Command renderer = command(python);
    write_file(folder_ / "data.json", data);
    const Finished run =
        std::exchange(started_, false) ? context_.runner.release() : context_.runner.run(renderer);
    if (run.ok() && run.out.starts_with('{')) {
      const Json reply = parse_json(run.out, python);
      for (const auto& path : texts_at(reply, "consulted")) inputs.optional_content(path);
      return texts_at(reply, "outputs");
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

Strings render(const Strings& templates, const Json& data, Context& context) {
  const std::string text = dump(data, -1);
  return context.cache.remember({"render", to_record(templates), text}, [&](Inputs& inputs) {
    return Renderer(templates, context).run(text, inputs);
  });
}

}  // namespace kfeat
