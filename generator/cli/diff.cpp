#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "cli/project_file.hpp"
#include "drift/diff_output.hpp"
#include "drift/suggest.hpp"
#include "report/report_json.hpp"
#include "support/archive.hpp"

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

  bool is_saved() const {
    return name.ends_with(".json") || (is_file(user_path(name)) && !is_package(name));
  }

  void open(const TargetOptions& shared, const Probes& probes, EngineKind kind, Workshop& shop) {
    if (is_saved()) {
      report = read_report(user_path(name));
      return;
    }
    TargetOptions options = shared;
    options.linux_tree = name;
    if (!o2ib.empty()) options.o2ib = o2ib;
    for (const auto& [variable, value] : parse_make_variables(assignments))
      options.make[variable] = value;
    engine.emplace(target.emplace(options, shop), kind, shop).thorough = true;
    report = engine->run(probes);
  }

  LiveSide live() { return {*target, *engine, report}; }

  std::string name;
  std::string o2ib;
  Strings assignments;
  std::optional<Target> target;
  std::optional<Engine> engine;
  Report report;
};

class Diff : public Subcommand {
 public:
  void declare(Parser& parser) override {
    parser.argument("OLD", old_.name, "A kernel's folder or release, or a saved kfeat.json");
    parser.argument("NEW", new_.name, "The same");
    parser.arguments("VARIABLES", assignments_, "VAR=value for Kbuild, on both sides");
    old_.declare(parser, "old");
    new_.declare(parser, "new");
    parser.option("--with-o2ib", shared_.o2ib, "STACK", "The RDMA stack of both sides");
    parser.flag("--without-o2ib", without_o2ib_, "The same as --with-o2ib=no");
    parser.flag("--no-symvers", shared_.no_symvers, "Skip what needs Module.symvers");
    probes_.declare(parser);
    parser.option("--prefix", prefix_, "P", "The prefix with which the source tests the macros");
    parser.option("--source", source_, "DIR", "Also find drift in what this module's source uses");
    parser.option("-I", source_options_.include_dirs, "DIR",
                  "Where the source's own headers are; may be repeated");
    parser.option("-D", source_options_.defines, "NAME[=VALUE]",
                  "A macro that its build defines; may be repeated");
    parser.flag("--suggest", suggest_, "Print a pack of probes for that drift instead");
    parser.flag("--json", json_, "Print the comparison as JSON");
    parser.flag("--markdown", markdown_, "Print it as Markdown, for a pull request");
    run_.declare(parser);
  }

  Exit run(Console& console) override {
    check_usage();
    const auto shop = run_.open(console);
    const Probes probes = probes_.load();
    shared_.make = parse_make_variables(assignments_);
    shared_.make.merge(project_make_variables());
    // The sides hold references to the workshop, so they must not outlive this call.
    DiffSide before{old_.name, old_.o2ib, old_.assignments};
    DiffSide after{new_.name, new_.o2ib, new_.assignments};
    for (DiffSide* side : {&before, &after}) {
      side->open(shared_, probes, run_.engine_kind(), *shop);
      side->report.prefix = prefix_;
    }
    Comparison comparison = compare_reports(before.report, after.report);
    report_unmatched(comparison, console);
    if (!source_.empty())
      comparison.source = find_source_drift(source_options_, before.live(), after.live(), *shop);

    if (suggest_) {
      console.print(suggest_probes(*comparison.source, before.live(), after.live()));
    } else if (json_) {
      console.print(to_json(comparison).dump());
    } else if (markdown_) {
      console.print(trim(to_markdown(comparison)));
    } else if (!console.quiet) {
      print_comparison(comparison, console);
    }
    return comparison.probes.empty() && (!comparison.source || comparison.source->empty())
               ? Exit::done
               : Exit::finding;
  }

 private:
  void check_usage() {
    if (without_o2ib_ && !has(Strings{"", "auto", "no"}, shared_.o2ib))
      throw bad_input("--without-o2ib contradicts --with-o2ib={}", shared_.o2ib);
    if (without_o2ib_) shared_.o2ib = "no";
    if (suggest_ && source_.empty()) throw bad_input("--suggest needs --source");
    if (markdown_ && suggest_) throw bad_input("give --markdown or --suggest, not both");
    if (markdown_) json_ = false;
    if (source_.empty()) return;
    if (run_.engine_kind() != EngineKind::fast) throw bad_input("--source needs the fast engine");
    if (old_.is_saved() || new_.is_saved())
      throw bad_input("--source needs the headers of both sides, which a kfeat.json does not hold");
    source_options_.folder = user_path(source_);
    if (!is_folder(source_options_.folder))
      throw bad_input("--source: {} is not a folder", source_);
  }

  static void report_unmatched(const Comparison& comparison, Console& console) {
    if (comparison.compared == 0)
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

  DiffSide old_;
  DiffSide new_;
  Strings assignments_;
  TargetOptions shared_;
  ProbeFlags probes_;
  RunFlags run_;
  std::string prefix_;
  std::string source_;
  SourceOptions source_options_;
  bool without_o2ib_ = false;
  bool suggest_ = false;
  bool json_ = false;
  bool markdown_ = false;
};

}  // namespace

SubcommandEntry diff_command() {
  return {"diff", "Show what differs between two targets, for the probes or for a module's source",
          "  kfeat diff 6.1.0-59-amd64 6.12.122+deb12-amd64 --source driver\n"
          "  kfeat diff baseline.json /usr/src/kernels/5.14.0-503.el9.x86_64 --markdown\n"
          "  kfeat diff $(uname -r) $(uname -r) --old-o2ib kernel --new-o2ib "
          "/usr/src/ofa_kernel/default",
          std::make_shared<Diff>()};
}

}  // namespace kfeat
