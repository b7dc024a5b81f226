#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "drift/name_lookup.hpp"
#include "engine/probe/catalogue.hpp"
#include "matrix/history/output.hpp"
#include "matrix/history/plan.hpp"
#include "matrix/run.hpp"

namespace kfeat {
namespace {

bool is_on_no_target(const Topic& topic, const History& history) {
  const auto spans = history.spans(topic);
  return topic.kind == TopicKind::c_name && spans.size() == 1 &&
         history.answer(topic, spans[0].first())->answer != Answer::yes;
}

// Replaces each name that no target has, and that is a probe's name after a prefix, with the
// probe's.
bool drop_unknown_prefixes(HistoryRequest& request, const History& history, Console& console) {
  const Strings typed = request.names;
  for (const auto& topic : history.topics) {
    if (!is_on_no_target(topic, history)) continue;
    const std::string probe =
        probe_behind_prefix(topic.name, load_probes(request.settings.probes), console);
    if (!probe.empty()) std::ranges::replace(request.names, topic.name, probe);
  }
  return request.names != typed;
}

// Throws if what was printed is no history: too few targets work, or a name is on none of them.
void refuse_empty_history(const History& history, const Strings& packs) {
  const auto broken_count =
      static_cast<size_t>(std::ranges::count_if(history.targets, &HistoryTarget::is_broken));
  if (broken_count > 0 && history.targets.size() - broken_count < 2) {
    const Cell& cell = std::ranges::find_if(history.targets, &HistoryTarget::is_broken)->cell;
    const bool any_unsupported =
        std::ranges::any_of(history.targets, &Cell::is_unsupported, &HistoryTarget::cell);
    throw broken("with {} of {} {}, there is nothing to compare\n{}: {}", broken_count,
                 count_of(history.targets.size(), "target"),
                 any_unsupported ? "unsupported or broken" : "broken", printable(cell.name),
                 printable(cell.message, true));
  }
  for (const auto& topic : history.topics) {
    if (!is_on_no_target(topic, history)) continue;
    Strings known;
    for (const auto& probes : {load_probes(packs), builtin_probes()}) {
      for (const auto& probe : probes) known.push_back(probe.name);
    }
    throw bad_input("{} is no probe, and no target that was asked declares or exports it{}",
                    topic.name, did_you_mean(topic.name, known));
  }
}

}  // namespace

Exit run_history(Parser& parser, Console& console) {
  Strings typed;
  HistoryRequest request;
  TargetFlags target_flags;
  ProbeFlags probe_flags;
  RunFlags run_flags;
  std::string logs;
  bool bisect = false;
  bool as_json = false;
  bool markdown = false;
  parser.arguments("TARGETS", typed,
                   "Kernels' folders, releases, packages, globs, matrix files, saved reports or "
                   "labels, in any order; also VAR=value for Kbuild");
  parser.option("--name", request.names, "NAME",
                "A probe, a header or a C name; may be repeated (default: every probe)");
  probe_flags.declare(parser);
  target_flags.declare_for_many(parser);
  parser.option("--prefix", request.prefix, "P",
                "The prefix with which a NAME may be a probe's macro");
  parser.flag("--bisect", bisect, "Ask only about log n targets, assuming a single change");
  parser.option("--prepare", request.settings.prepare, "COMMAND",
                "A shell command that makes the tree of the label {name} in the folder {dir}");
  parser.option("-o,--output", logs, "DIR", "Keep each target's log, as DIR/cells/NAME/log.txt");
  parser.flag("--json", as_json, "Print the history as JSON");
  parser.flag("--markdown", markdown, "Print it as Markdown");
  run_flags.options.timeout = kDefaultCellTimeout;
  run_flags.declare(parser, "one target");
  parser.parse();

  request.targets = target_flags.take_variables(typed);
  if (request.targets.empty())
    throw bad_input("history needs the targets to compare\nsee 'kfeat history --help'");
  if (const std::string& command = request.settings.prepare;
      !command.empty() && !contains(command, "{dir}")) {
    throw bad_input("--prepare: the command must make its tree in {{dir}}, and does not name that");
  }
  request.settings.target = target_flags.resolve();
  request.settings.probes = probe_flags.names();
  request.settings.project = fs::current_path();
  request.settings.history_names.emplace();
  request.packs_given = !probe_flags.packs.empty();
  MatrixRun run{
      .context = run_flags.resolve(), .engine = run_flags.engine_kind(), .numbered = false};

  const auto context = run_flags.open(console);
  request.settings.target.look_up_names(*context);
  const auto ask = [&] {
    History asked = plan_history(request, *context);
    asked.bisect = bisect;
    ask_targets(asked, [&](const std::vector<CellSpec>& specs) {
      run.output = logs.empty() ? context->scratch().path() : user_path(logs);
      return run_matrix(specs, run, *context).cells;
    });
    return asked;
  };
  History history = ask();
  if (drop_unknown_prefixes(request, history, console)) history = ask();
  if (markdown) {
    console.print(trim(to_markdown(history)));
  } else if (as_json) {
    console.print(dump(to_json(history)));
  } else if (!console.quiet) {
    print_history(history, console);
  }
  refuse_empty_history(history, request.settings.probes);
  return Exit::done;
}

}  // namespace kfeat
