#include <nlohmann/json.hpp>

#include "base/support/json.hpp"
#include "cli/commands.hpp"
#include "engine/report/terminal.hpp"
#include "target/trees/stack.hpp"

namespace kfeat {

Exit run_targets(Parser& parser, Console& console) {
  bool as_json = false;
  parser.flag("--json", as_json, "Print the targets as JSON");
  parser.parse();

  std::vector<Strings> rows = {{"KERNEL", "FOLDER", "NOTES"}};
  Json kernels = Json::array();
  Strings unreadable;
  const auto trees = installed_kernels(&unreadable);
  for (const auto& message : unreadable) console.notice(message);
  for (const auto& tree : trees) {
    const std::string release = release_of_tree(tree);
    const bool running = release == running_release();
    const bool symvers = is_file(tree / "Module.symvers");
    kernels.push_back(Json::object({{"release", release},
                                    {"path", tree.string()},
                                    {"running", running},
                                    {"symvers", symvers}}));
    Strings notes;
    if (running) notes.emplace_back("running");
    if (!symvers) notes.emplace_back("no Module.symvers");
    rows.push_back({release, tree, join(notes, ", ")});
  }
  if (rows.size() == 1) rows.push_back({"none found"});

  append(rows, {{}, {"OFED", "FOLDER", "NOTES"}});
  Json ofeds = Json::array();
  for (const auto& ofed : installed_ofeds()) {
    if (!ofed.unreadable && is_kernel_tree(ofed.path)) continue;
    ofeds.push_back(Json::object({{"version", text_or_null(ofed.version)},
                                  {"path", ofed.path.string()},
                                  {"kernel", text_or_null(ofed.kernel)},
                                  {"defect", text_or_null(ofed.defect)}}));
    const std::string built = ofed.kernel.empty() ? "names no kernel" : "built for " + ofed.kernel;
    rows.push_back({ofed.version.empty() ? "unknown version" : ofed.version, ofed.path,
                    ofed.defect.empty() ? built : "unusable: " + ofed.defect});
  }
  if (ofeds.empty()) rows.push_back({"none found"});

  if (as_json) {
    console.print(dump(Json::object({{"format", 1}, {"kernels", kernels}, {"ofeds", ofeds}})));
  } else {
    print_table(rows, console);
  }
  return Exit::done;
}

}  // namespace kfeat
