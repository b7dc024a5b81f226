#include <nlohmann/json.hpp>

#include "base/support/json.hpp"
#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "engine/report/terminal.hpp"

namespace kfeat {

Exit run_list(Parser& parser, Console& console) {
  ProbeFlags probe_flags;
  bool as_json = false;
  probe_flags.declare(parser);
  parser.flag("--json", as_json, "Print the probes as JSON");
  parser.parse();

  Json listed = Json::object();
  std::vector<Strings> rows;
  for (const auto& probe : probe_flags.load(console)) {
    const Strings requirements = spellings(probe.requirements);
    add_member(listed, probe.name,
               Json::object({{"kind", kind_info(probe.kind).name},
                             {"question", describe(probe)},
                             {"doc", probe.doc},
                             {"requires", requirements},
                             {"required", probe.required},
                             {"defined", probe.place},
                             {"sees", probe.sees},
                             {"werror", probe.werror == probe.adds_werror ? Json(probe.werror)
                                                                          : Json("kernel")},
                             {"stack", probe.own_stack ? "kernel" : "o2ib"},
                             {"emit", probe.emit},
                             {"bare", probe.bare},
                             {"cflags", probe.user ? probe.user->cflags : probe.cflags},
                             {"header_errors", probe.header_errors_are_no ? "no" : "broken"},
                             {"not", probe.negated},
                             {"private", probe.is_private}}));
    rows.push_back({probe.name, describe(probe)});
    if (!console.verbose) continue;
    if (!probe.doc.empty()) rows.push_back({"", join(words(probe.doc), " ")});
    if (!requirements.empty()) rows.push_back({"", "requires " + join(requirements, ", ")});
    if (const Strings keys = describe_keys(probe); !keys.empty())
      rows.push_back({"", join(keys, "; ")});
  }
  if (as_json) {
    console.print(dump(Json::object({{"format", 1}, {"probes", listed}})));
  } else {
    print_table(rows, console);
  }
  return Exit::done;
}

}  // namespace kfeat
