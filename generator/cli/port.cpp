#include "drift/port/port.hpp"

#include <nlohmann/json.hpp>

#include "base/process/shell.hpp"
#include "base/support/hash.hpp"
#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "cli/project_file.hpp"
#include "drift/port/port_output.hpp"
#include "engine/probe/catalogue.hpp"
#include "matrix/history/plan.hpp"
#include "matrix/ofed_build.hpp"

namespace kfeat {
namespace {

constexpr std::string_view kPortsMark = "# Written by kfeat port; ";
// A pack must have a probe, and the Makefile should work whether or not any was needed.
constexpr const char* kIdlePack =
    "\n[NO_PROBE_WAS_NEEDED]\nprivate = true\nheader = \"linux/module.h\"\n";

// The first line has a digest of the rest, which shows whether anybody has edited the file since.
std::string marked(const std::string& text) {
  return fmt::format("{}{}\n{}", kPortsMark, digest(text).substr(0, 12), text);
}

bool is_ports_alone(const fs::path& file) {
  const std::string text = try_read(file).value_or("");
  return text.empty() || text == marked(text.substr(text.find('\n') + 1));
}

Error in_the_way(const fs::path& file) {
  return bad_input(
      "{} is there already, and kfeat port did not write it so\nfix: choose another folder with -o",
      file.string());
}

// The text of OUT/probes.toml that must be kept: somebody has added to it, or an earlier patch has
// been applied and the driver uses it.
std::string pack_to_keep(const fs::path& file, const PortRequest& request) {
  std::string text = path_exists(file) ? read_input(file) : "";
  if (text.empty()) return "";
  const std::set<std::string> names = Uses({request.source.folder}).identifiers();
  const auto is_used = [&](const Probe& p) { return names.contains(request.prefix + p.name); };
  if (std::ranges::any_of(load_probes({file}), is_used)) return text;
  if (is_ports_alone(file)) return "";
  if (text.starts_with(kPortsMark)) return text;
  throw in_the_way(file);
}

// Opens each target, with its OFED built if that is given as source.
void open_targets(const std::vector<HistoryTarget>& found, std::list<Target>& targets,
                  PortRequest& request, Context& context) {
  for (const auto& [cell, spec, asked] : found) {
    if (!spec) {
      throw bad_input("'{}' is a saved report, and port needs the headers", printable(cell.name));
    }
    if (!spec->launcher.empty())
      context.console.notice("port builds on this machine, and does not use the matrix's launcher");
    TargetOptions options = spec->target;
    if (const auto source = ofed_to_build(options, context)) {
      options.o2ib = "no";
      Target kernel(options, context);
      context.console.status("building the OFED of " + printable(cell.name));
      const OfedBuild built = build_ofed(*source, kernel, context, [](std::string_view) {});
      if (built.tree.empty()) {
        throw broken("{} is unsupported: {}\nfix: leave that pair out", printable(cell.name),
                     built.refusal);
      }
      options.o2ib = built.tree;
    }
    request.targets.push_back({cell.name, targets.emplace_back(options, context)});
  }
}

void print_next_steps(const PortRequest& request, const Strings& packs, const fs::path& output,
                      Console& console) {
  const fs::path& folder = request.source.folder;
  // The driver may have a pack of that name, which must not be copied over.
  const bool is_in_place = same_file(folder, output);
  std::string name = "probes.toml";
  while (!is_in_place && path_exists(folder / name)) name.insert(0, "port-");
  Strings flags;
  for (const auto& pack : packs) {
    const bool is_path = pack.find_first_of("/.~") != std::string::npos;
    const fs::path from_driver = real_path(user_path(pack)).lexically_relative(real_path(folder));
    if (!same_file(user_path(pack), output / "probes.toml"))
      append(flags, {"--probes", is_path ? "./" + from_driver.string() : pack});
  }
  append(flags, {"--probes", "./" + name});
  const std::string prefix = request.prefix.empty() ? "" : " --prefix " + request.prefix;
  console.print(fmt::format("\nTo take it:\n  patch -p1 -d {} < {}", shell_quote(folder.native()),
                            shell_quote((output / "port.patch").native())));
  if (!is_in_place) console.print("  " + shell_join({"cp", output / "probes.toml", folder / name}));
  console.print(fmt::format(
      "and in the Makefile, before the line that runs Kbuild, with the same kernel folder:\n"
      "  \t+kfeat configure --with-linux $(KDIR) {0}{1}\n"
      "For machines without kfeat, as under DKMS, commit the script that\n"
      "'kfeat export {0}{1} -o .' writes, and run that:\n"
      "  \t+sh ./kfeat-configure --with-linux $(KDIR)",
      shell_join(flags), prefix));
  if (std::ranges::any_of(request.targets,
                          [](auto& t) { return t.target.stack().ofed.has_value(); }))
    console.print("With an OFED, the Kbuild file also needs: include $(src)/kfeat.mk");
}

}  // namespace

Exit run_port(Parser& parser, Console& console) {
  std::string folder;
  std::string output;
  Strings typed;
  TargetFlags target_flags;
  Strings packs;
  RunFlags run_flags;
  PortRequest request;
  bool as_json = false;
  parser.argument("DIR", folder, "The driver's folder, which has its Kbuild file");
  parser.arguments("TARGETS", typed,
                   "Kernels' folders, releases, packages, apt: or dnf: names, globs or matrix "
                   "files; also VAR=value for Kbuild");
  parser.option("-o,--output", output, "OUT", "Where to write probes.toml and port.patch");
  parser.option("--probes", packs, "PACK|FILE|DIR",
                "The packs that the driver uses already; may be repeated");
  parser.option("--prefix", request.prefix, "P", "The prefix with which it tests the macros");
  target_flags.declare_for_many(parser);
  parser.flag("--json", as_json, "Print the report as JSON");
  run_flags.declare(parser);
  parser.parse();

  const Strings named = target_flags.take_variables(typed);
  if (named.empty() || output.empty())
    throw bad_input("port needs a folder, targets and -o OUT\nsee 'kfeat port --help'");
  if (run_flags.engine_kind() != EngineKind::fast) throw bad_input("port needs the fast engine");
  SourceOptions& source = request.source;
  source.folder = user_path(folder);
  if (!is_file(source.folder / "Kbuild") && !is_file(source.folder / "Makefile")) {
    throw bad_input(
        "{} {}\nfix: give the folder that the driver's build passes as M=", folder,
        is_folder(source.folder) ? "has neither a Kbuild file nor a Makefile" : "is not a folder");
  }
  const fs::path out = user_path(output);
  if (path_exists(out) && !is_folder(out)) throw bad_input("-o: {} is not a folder", output);
  CellSpec settings{.target = target_flags.resolve(), .project = fs::current_path()};
  take_project_file(source, packs, request.prefix, settings.target.make, console);
  if (!is_identifier(request.prefix + "X"))
    throw bad_input("--prefix must be able to begin a macro's name");
  if (!is_ports_alone(out / "port.patch")) throw in_the_way(out / "port.patch");
  const std::string kept = pack_to_keep(out / "probes.toml", request);
  Strings all_packs = packs;
  if (!kept.empty()) all_packs.push_back(out / "probes.toml");
  request.given = load_probes(all_packs, &console);

  const auto context = run_flags.open(console);
  settings.target.look_up_names(*context);
  std::list<Target> targets;
  open_targets(find_targets(named, settings, *context), targets, request, *context);
  const PortResult result = port_driver(request, *context);

  fs::create_directories(out);
  const std::string added = result.pack.empty() ? "" : "\n" + result.pack;
  AtomicFile pack(out / "probes.toml",
                  !kept.empty() ? kept + added : marked(added.empty() ? kIdlePack : added));
  AtomicFile patch(out / "port.patch", result.patch.empty() ? "" : marked(result.patch));
  pack.commit();
  patch.commit();
  if (as_json) {
    console.print(dump(to_json(result)));
  } else if (!console.quiet) {
    print_port(result, console);
    console.print(fmt::format("wrote probes.toml and {}port.patch in {}",
                              result.patch.empty() ? "an empty " : "", out.string()));
    if (!result.patch.empty()) print_next_steps(request, packs, out, console);
  }
  const auto builds = [](const PortOutcome& outcome) { return outcome.errors.empty(); };
  return std::ranges::all_of(result.targets, builds) ? Exit::done : Exit::finding;
}

}  // namespace kfeat
