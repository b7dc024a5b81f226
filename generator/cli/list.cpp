#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "report/terminal.hpp"
#include "support/json.hpp"

namespace kfeat {
namespace {

Strings requirements_of(const Probe& probe) {
  Strings names;
  for (const auto& condition : probe.requirements) names.push_back(condition.spelling());
  return names;
}

class List : public Subcommand {
 public:
  void declare(Parser& parser) override {
    probes_.declare(parser);
    parser.flag("--json", json_, "Print the probes as JSON");
  }

  Exit run(Console& console) override {
    Json listed = Json::object();
    std::vector<Strings> rows;
    for (const auto& probe : probes_.load()) {
      const Strings requirements = requirements_of(probe);
      listed.add(probe.name, Json::object({{"kind", kind_name(probe.kind)},
                                           {"question", describe(probe)},
                                           {"doc", probe.doc},
                                           {"requires", requirements},
                                           {"required", probe.required},
                                           {"defined", probe.place}}));
      rows.push_back({probe.name, describe(probe)});
      if (!console.verbose) continue;
      if (!probe.doc.empty()) rows.push_back({"", join(words(probe.doc), " ")});
      if (!requirements.empty()) rows.push_back({"", "requires " + join(requirements, ", ")});
    }
    if (json_) {
      console.print(Json::object({{"format", 1}, {"probes", listed}}).dump());
    } else {
      print_table(rows, console);
    }
    return Exit::done;
  }

 private:
  ProbeFlags probes_;
  bool json_ = false;
};

}  // namespace

SubcommandEntry list_command() {
  return {"list", "Show the probes and their questions",
          "  kfeat list\n  kfeat list --probes ./my-probes.toml --verbose",
          std::make_shared<List>()};
}

}  // namespace kfeat
