#include <fnmatch.h>

#include <nlohmann/json.hpp>

#include "base/binary/archive.hpp"
#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "cli/project_file.hpp"
#include "drift/config_header.hpp"
#include "drift/diff_output.hpp"
#include "drift/source/suggest.hpp"
#include "drift/source/verdict.hpp"
#include "engine/report/ofed_macro_conflicts.hpp"
#include "engine/report/report_json.hpp"
#include "target/packages/companions.hpp"
#include "target/packages/packages.hpp"
#include "target/toolchain/kbuild.hpp"
#include "target/trees/project_copy.hpp"

namespace kfeat {
namespace {

// One side of the comparison: a target that is probed now, or a saved report.
struct DiffSide {
  void declare(Parser& parser, const std::string& side) {
    parser.option("--" + side + "-o2ib", o2ib, "STACK",
                  "The " + side + " side's RDMA stack, as for --with-o2ib");
    parser.option("--" + side + "-make", assignments, "VAR=value",
                  "For the " + side + " side's Kbuild; may be repeated");
  }

  bool is_header() const { return has_suffix(name, ".h") && !is_folder(user_path(name)); }
  bool is_saved() const {
    return is_header() || name.ends_with(".json") ||
           (is_file(user_path(name)) && !is_package(name));
  }

  void open(const TargetOptions& shared, Context& context) {
    if (is_header()) {
      macros = read_config_header(user_path(name), context);
      return;
    }
    if (is_saved()) {
      report = read_report(user_path(name));
      return;
    }
    TargetOptions options = shared;
    const Strings packages = packages_in(name);
    options.linux_tree =
        packages.size() == 1 ? join(with_companions(packages[0], context), ",") : name;
    if (!o2ib.empty()) options.o2ib = o2ib;
    for (const auto& [variable, value] : parse_make_variables(assignments))
      options.make[variable] = value;
    target.emplace(options, context);
  }

  void ask(const Probes& probes, const std::string& prefix, EngineKind kind, Context& context) {
    if (target) report = engine.emplace(*target, EngineOptions{kind, true}, context).run(probes);
    if (target || !prefix.empty()) report.prefix = prefix;
  }

  // Names the target as far as its files do, without a run of Kbuild.
  void describe_without_asking() {
    report.target.release = target->kernel().release;
    if (!target->stack().off && target->kernel().enabled("CONFIG_INFINIBAND"))
      report.target.stack = StackKind::kernel;
  }

  std::string name;
  std::string o2ib;
  Strings assignments;
  std::optional<Target> target;
  std::optional<Engine> engine;
  Report report;
  HeaderMacros macros;
};

void report_unmatched(const Comparison& comparison, Console& console) {
  if (comparison.compared == 0 && comparison.not_compared.empty())
    throw bad_input(
        "the two sides have no probe in common\nfix: pass the --probes that made the saved "
        "report");
  for (const auto& [side, names] :
       {std::pair("old", &comparison.only_old), std::pair("new", &comparison.only_new)}) {
    if (!names->empty())
      console.notice(fmt::format("not compared, since only the {} side has them: {}", side,
                                 join(*names, ", ")));
  }
}

Comparison compare_sides(const DiffSide& before, const DiffSide& after, Console& console) {
  if (!before.is_header() && !after.is_header()) {
    Comparison comparison = compare_reports(before.report, after.report);
    report_unmatched(comparison, console);
    return comparison;
  }
  Comparison comparison = !after.is_header()    ? compare_with_header(before.macros, after.report)
                          : !before.is_header() ? compare_with_header(after.macros, before.report)
                                                : compare_headers(before.macros, after.macros);
  if (!comparison.only_old.empty())
    console.trace("no probe gives: " + join(comparison.only_old, " "));
  if (!before.is_header()) comparison.swap_sides();
  if (before.is_header()) comparison.old_header = before.name;
  if (after.is_header()) comparison.new_header = after.name;
  return comparison;
}

void check_source_options(const SourceOptions& options, bool has_source,
                          const std::string& fail_on) {
  if (!has(Strings{"drift", "breaks"}, fail_on))
    throw bad_input("--fail-on takes 'drift' or 'breaks', not '{}'", fail_on);
  if (fail_on == "breaks" && !has_source) throw bad_input("--fail-on breaks needs --source");
  if (options.use_kbuild && !has_source) throw bad_input("--kbuild needs --source");
  if (options.use_kbuild && !(options.include_dirs.empty() && options.defines.empty()))
    throw bad_input("--kbuild takes the place of -I and -D; to add to it, pass KCPPFLAGS=...");
}

bool has_kbuild_file(const fs::path& folder) {
  // A Makefile may have its obj-m in a file that it includes.
  const auto lists_objects = [](const fs::path& path) {
    return is_build_file(path) && contains(try_read(path).value_or(""), "obj-");
  };
  return is_file(folder / "Kbuild") ||
         (is_file(folder / "Makefile") && std::ranges::any_of(list_folder(folder), lists_objects));
}

Exit exit_for(const Comparison& comparison, const std::string& fail_on, bool used_kbuild,
              Console& console) {
  if (!comparison.unprobed.empty()) {
    console.notice(
        fmt::format("the pack lacks {} that the header defines or leaves undefined\nfix: add a "
                    "probe for each that depends on "
                    "the kernel, and "
                    "name the others with --ignore",
                    count_of(comparison.unprobed.size(), "macro")));
    return Exit::finding;
  }
  if (!comparison.source) return comparison.probes.empty() ? Exit::done : Exit::finding;
  const SourceDrift& source = *comparison.source;
  if (!source.old_errors.empty()) {
    Strings places;
    for (const auto& error : source.old_errors) append_new(places, error.origin());
    const std::string message = fmt::format(
        "the source does not build on {}, so {} {} not checked; the first is {}: {}\nfix: {}",
        comparison.old_target.release, count_of(places.size(), "place"),
        places.size() == 1 ? "was" : "were", places[0], source.old_errors[0].message,
        used_kbuild ? "pass the VAR=value that its build sets, such as KBUILD_EXTRA_SYMBOLS=..."
                    : "pass --kbuild, or the -I and -D options that its build has");
    if (fail_on == "breaks" || used_kbuild) throw broken("{}", message);
    console.notice(message);
  }
  const bool drifts = !comparison.probes.empty() || !source.changes.empty();
  return source.breaks() || (drifts && fail_on == "drift") ? Exit::finding : Exit::done;
}

// Each comparison is of the first side with one of the others.
Exit print_suggestions(const std::vector<Comparison>& comparisons,
                       const std::vector<DiffSide*>& sides, const Probes& given,
                       const std::string& fail_on, const SourceOptions& source, Console& console) {
  std::vector<SourceDrift> drifts;
  std::vector<Engine*> engines;
  engines.reserve(sides.size());
  for (DiffSide* side : sides) engines.push_back(&*side->engine);
  for (const auto& comparison : comparisons) {
    drifts.push_back(*comparison.source);
    for (const auto& note : drifts.back().notes) console.notice(note);
  }
  console.print(suggest_probes(drifts, engines, given, Uses(source.folders()), console));
  Exit worst = Exit::done;
  for (const auto& comparison : comparisons)
    worst = std::max(worst, exit_for(comparison, fail_on, source.use_kbuild, console));
  return worst;
}

}  // namespace

Exit run_diff(Parser& parser, Console& console) {
  std::unique_ptr<Context> context;  // The sides refer to it, so it must outlive them.
  DiffSide before;
  DiffSide after;
  std::list<DiffSide> further;
  Strings typed;
  TargetFlags target_flags;
  ProbeFlags probe_flags;
  RunFlags run_flags;
  std::string prefix;
  std::string source;
  std::string fail_on = "drift";
  SourceOptions source_options;
  Strings ignored;
  bool suggest = false;
  bool as_json = false;
  bool markdown = false;
  parser.argument("OLD", before.name,
                  "A kernel as for --with-linux, a saved kfeat.json, or a config header");
  parser.argument("NEW", after.name, "The same");
  parser.arguments("VARIABLES", typed,
                   "VAR=value for Kbuild, on both sides; with --suggest, also further kernels");
  before.declare(parser, "old");
  after.declare(parser, "new");
  target_flags.declare_for_many(parser);
  probe_flags.declare(parser);
  parser.option("--prefix", prefix, "P", "The prefix with which the source tests the macros");
  parser.option("--source", source, "DIR", "Also find drift in what this module's source uses");
  parser.option("-I", source_options.include_dirs, "DIR",
                "Where the source's own headers are; may be repeated");
  parser.option("-D", source_options.defines, "NAME[=VALUE]",
                "A macro that its build defines; may be repeated");
  parser.flag("--kbuild", source_options.use_kbuild,
              "Build the source with its Kbuild file, as --fail-on breaks does if there is one");
  parser.option("--fail-on", fail_on, "WHAT",
                "Exit 1 on any 'drift' (the default), or only if the source 'breaks'");
  parser.option("--ignore", ignored, "GLOB",
                "Macros of a config header that need no probe; may be repeated");
  parser.flag("--suggest", suggest, "Print a pack of probes for that drift instead");
  parser.flag("--json", as_json, "Print the comparison as JSON");
  parser.flag("--markdown", markdown, "Print it as Markdown, for a pull request");
  run_flags.declare(parser);
  parser.parse();

  TargetOptions shared = target_flags.options;
  if (target_flags.without_o2ib && !has(Strings{"", "auto", "no"}, shared.o2ib))
    throw bad_input("--without-o2ib contradicts --with-o2ib={}", shared.o2ib);
  if (target_flags.without_o2ib) shared.o2ib = "no";
  if (!suggest) target_flags.assignments = std::exchange(typed, {});
  for (const auto& name : target_flags.take_variables(typed)) further.emplace_back().name = name;
  std::vector<DiffSide*> sides = {&before, &after};
  for (auto& side : further) sides.push_back(&side);
  if (suggest && source.empty()) throw bad_input("--suggest needs --source");
  check_source_options(source_options, !source.empty(), fail_on);
  if (markdown && suggest) throw bad_input("give --markdown or --suggest, not both");
  if (markdown) as_json = false;
  if (!source.empty() && run_flags.engine_kind() != EngineKind::fast)
    throw bad_input("--source needs the fast engine");
  if (!source.empty() && std::ranges::any_of(sides, &DiffSide::is_saved))
    throw bad_input(
        "--source needs the headers of both sides, which a kfeat.json or a config header does not "
        "hold");
  source_options.folder = user_path(source);
  if (!source.empty() && !is_folder(source_options.folder))
    throw bad_input("--source: {} is not a folder", source);

  context = run_flags.open(console);
  shared.repos = target_flags.repos.resolve();
  shared.make = parse_make_variables(target_flags.assignments);
  if (!source.empty()) {
    source_options.only_gate = fail_on == "breaks";
    source_options.list_all =
        !source_options.only_gate || suggest || as_json || markdown || console.verbose;
    if (source_options.only_gate && has_kbuild_file(source_options.folder))
      source_options.use_kbuild = true;
    take_project_file(source_options, probe_flags.packs, prefix, shared.make, console);
  }
  shared.make.merge(project_make_variables());
  const Probes probes = probe_flags.load(console);

  for (DiffSide* side : sides) side->open(shared, *context);
  bool asked = false;
  const auto ask = [&] {
    if (std::exchange(asked, true)) return;
    for (DiffSide* side : sides) side->ask(probes, prefix, run_flags.engine_kind(), *context);
    // The build must get the header that configure would write.
    for (DiffSide* side : sides) {
      if (source_options.use_kbuild && side->target->stack().ofed)
        check_ofed_macro_conflicts(side->report, *side->target->stack().ofed, console);
    }
  };
  const auto live = [&](DiffSide& side) {
    return LiveSide{*side.target, side.engine, side.report, ask};
  };
  // An OFED reaches the build through kfeat.mk, so it needs the answers too.
  if (source_options.use_kbuild && !source_options.list_all && probe_flags.packs.empty() &&
      source_options.templates.empty() && !before.target->stack().ofed &&
      !after.target->stack().ofed) {
    for (DiffSide* side : sides) side->describe_without_asking();
  } else {
    ask();
  }
  std::optional<SourceDrift> drift;
  if (!source.empty()) drift = check_source(source_options, live(before), live(after), *context);
  Comparison comparison = asked ? compare_sides(before, after, console)
                                : Comparison{before.report.target, after.report.target};
  comparison.source = std::move(drift);
  for (const auto& glob : ignored) {
    std::erase_if(comparison.unprobed, [&](const std::string& name) {
      return fnmatch(glob.c_str(), name.c_str(), 0) == 0;
    });
  }

  if (suggest) {
    std::vector<Comparison> comparisons = {comparison};
    for (auto& side : further) {
      comparisons.push_back(compare_sides(before, side, console));
      comparisons.back().source = check_source(source_options, live(before), live(side), *context);
    }
    return print_suggestions(comparisons, sides, probes, fail_on, source_options, console);
  }
  if (as_json) {
    console.print(dump(to_json(comparison)));
  } else if (markdown) {
    console.print(trim(to_markdown(comparison)));
  } else if (!console.quiet) {
    print_comparison(comparison, console);
  }
  return exit_for(comparison, fail_on, source_options.use_kbuild, console);
}

}  // namespace kfeat
