#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "drift/used_probes.hpp"
#include "engine/evaluate/configure.hpp"
#include "engine/report/report_json.hpp"
#include "engine/report/terminal.hpp"

namespace kfeat {

Exit run_configure(Parser& parser, Console& console) {
  TargetFlags target_flags;
  ProbeFlags probe_flags;
  RunFlags run_flags;
  ProbeUsers users;
  std::string output;
  std::string prefix;
  Strings template_specs;
  bool as_json = false;
  target_flags.declare(parser);
  probe_flags.declare(parser);
  parser.option("--used-by", users.folders, "DIR",
                "Ask only the probes that this source uses; may be repeated");
  parser.option("-o,--output", output, "DIR", "Where to write (default: the working directory)");
  parser.option("--prefix", prefix, "P", "Goes before every macro's name");
  parser.option("--template", template_specs, "FILE:OUT",
                "Also render this jinja2 template; may be repeated");
  parser.flag("--json", as_json, "Print the report as JSON");
  run_flags.declare(parser);
  parser.parse();

  if (!is_identifier(prefix + "X"))
    throw bad_input("--prefix: '{}' cannot begin a macro's name", prefix);
  const EngineKind kind = run_flags.engine_kind();
  const auto context = run_flags.open(console);
  ConfigureRequest request{.probes = probe_flags.load(console), .prefix = prefix, .engine = {kind}};
  const fs::path& folder = request.output = user_path(output.empty() ? "." : output);
  request.templates = parse_templates(template_specs, folder);
  request.target = target_flags.resolve_for(request.probes);
  users.prefix = prefix;
  for (const auto& own : request.templates) users.templates.push_back(own.source);
  request.probes = used_probes(std::move(request.probes), users, console);
  std::string json;
  const Strings written = configure(request, *context, [&](const Report& report) {
                            if (!as_json && !console.quiet) print_answers(report, console);
                            if (as_json) json = dump(to_json(report));
                            // A required probe that said no ends the run, and its report must
                            // still be shown.
                            if (as_json && !report.unmet().empty()) console.print(json);
                          }).written;
  if (as_json) {
    console.print(json);
  } else if (!console.quiet) {
    const std::string where = folder == "." ? "" : " in " + folder.string();
    console.print(written.empty() ? fmt::format("the outputs{} are up to date", where)
                                  : fmt::format("wrote {}{}", join(written, ", "), where));
  }
  return Exit::done;
}

}  // namespace kfeat
