#include "cli/commands.hpp"
#include "report/terminal.hpp"
#include "support/json.hpp"
#include "target/stack.hpp"

namespace kfeat {
namespace {

class Targets : public Subcommand {
 public:
  void declare(Parser& parser) override {
    parser.flag("--json", json_, "Print the targets as JSON");
  }

  Exit run(Console& console) override {
    std::vector<Strings> rows = {{"KERNEL", "FOLDER", "NOTES"}};
    Json kernels = Json::array();
    for (const auto& tree : installed_kernels()) {
      const std::string release = release_of_tree(tree);
      const bool running = release == running_release();
      const bool symvers = is_file(tree / "Module.symvers");
      kernels.push(Json::object({{"release", release},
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
      if (is_kernel_tree(ofed.path)) continue;
      ofeds.push(Json::object({{"version", Json::text_or_null(ofed.version)},
                               {"path", ofed.path.string()},
                               {"kernel", Json::text_or_null(ofed.kernel)},
                               {"defect", Json::text_or_null(ofed.defect)}}));
      const std::string built =
          ofed.kernel.empty() ? "names no kernel" : "built for " + ofed.kernel;
      rows.push_back({ofed.version.empty() ? "unknown version" : ofed.version, ofed.path,
                      ofed.defect.empty() ? built : "unusable: " + ofed.defect});
    }
    if (ofeds.items().empty()) rows.push_back({"none found"});

    if (json_) {
      console.print(Json::object({{"format", 1}, {"kernels", kernels}, {"ofeds", ofeds}}).dump());
    } else {
      print_table(rows, console);
    }
    return Exit::done;
  }

 private:
  bool json_ = false;
};

}  // namespace

SubcommandEntry targets_command() {
  return {"targets", "Show the kernels and OFEDs on this machine",
          "  kfeat targets\n  KFEAT_ROOT=/mnt/image kfeat targets --json",
          std::make_shared<Targets>()};
}

}  // namespace kfeat
