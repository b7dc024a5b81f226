#include "matrix/history/plan.hpp"

#include <set>

#include "base/binary/archive.hpp"
#include "drift/name_lookup.hpp"
#include "engine/probe/catalogue.hpp"
#include "engine/report/report_json.hpp"
#include "matrix/axes.hpp"
#include "matrix/names.hpp"
#include "target/packages/packages.hpp"
#include "target/trees/kernel.hpp"
#include "target/trees/release_order.hpp"
#include "target/trees/stack.hpp"

namespace kfeat {
namespace {

// Gathers the targets that the typed words stand for.
class TargetFinder {
 public:
  TargetFinder(const CellSpec& settings, Context& context)
      : settings_(settings), context_(context) {}

  void add(const std::string& typed) {
    const fs::path& base = settings_.project;
    if (typed.empty()) throw bad_input("a target's name is empty");
    if (is_package_name(typed)) {
      for (const auto& kernel : kernels_named(typed, settings_.target.repos, context_)) {
        if (seen_.insert(kernel.option).second) add_kernel(kernel);
      }
      return;
    }
    const bool is_pattern = is_glob(typed) && !path_exists(base / user_path(typed));
    for (const auto& value :
         is_pattern ? glob_matches(typed, base, true) : Strings{anchored(typed, base)}) {
      if (seen_.insert(value).second) add_value(value, typed);
    }
  }

  std::vector<HistoryTarget> sorted() {
    const std::vector<AxisValue> values = told_apart(values_);
    std::vector<VersionKey> keys;
    for (size_t i = 0; i < values.size(); ++i) {
      keys.push_back({values[i].release.empty() ? values_[i].label : values[i].release,
                      targets_[i].cell.report.target.stack_version, values[i].label});
    }
    std::vector<HistoryTarget> targets;
    std::set<std::string> names;
    for (const size_t i : version_order(keys)) {
      HistoryTarget& target = targets.emplace_back(std::move(targets_[i]));
      target.cell.name = values[i].label;
      for (int copy = 2; !names.insert(target.cell.name).second; ++copy)
        target.cell.name = fmt::format("{}-{}", values[i].label, copy);
      if (target.spec) target.spec->name = target.cell.name;
    }
    return targets;
  }

 private:
  void add_value(const std::string& value, const std::string& typed) {
    const fs::path path = value;
    const bool is_output = is_folder(path) && !is_kernel_tree(path);
    if (is_output && is_file(path / "matrix.json")) return add_saved(path / "matrix.json");
    if (is_output && is_file(path / "kfeat.json")) return add_saved(path / "kfeat.json");
    if (is_file(path) && has_suffix(path, ".toml")) return add_matrix(path);
    if (is_file(path) && !is_package(path)) return add_saved(path);
    const Strings packages = packages_in(value);
    const bool exists = path_exists(path) || is_installed(value) ||
                        (!packages.empty() && std::ranges::all_of(packages, is_file));
    if (exists) return add_kernel(value);
    if (settings_.prepare.empty()) {
      throw bad_input(
          "the target '{}' is no folder, package, saved report or installed release{}",
          printable(typed),
          settings_.history_names
              ? "\nfix: if it is a label such as a git tag, say with --prepare how to make its tree"
              : "");
    }
    CellSpec spec = settings_;
    spec.label = typed;
    add_target({typed, typed}, {.spec = spec});
  }

  void add_kernel(const std::string& value) {
    const auto kernel = kernel_at(value, true, context_);
    if (!kernel) {
      return context_.console.notice(
          fmt::format("{} is passed over: it holds no configured kernel", printable(value)));
    }
    add_kernel(*kernel);
  }

  void add_kernel(const AxisValue& kernel) {
    CellSpec spec = settings_;
    spec.prepare.clear();
    spec.target.linux_tree = kernel.option;
    spec.target.downloads.insert(spec.target.downloads.begin(), kernel.downloads.begin(),
                                 kernel.downloads.end());
    add_target(kernel, {.spec = spec});
  }

  // Each cell keeps its own kernel, stack, compiler and launcher, and is asked what the others are.
  void add_matrix(const fs::path& file) {
    for (CellSpec& spec : read_plan(file, settings_.target.repos, context_)) {
      spec.probes = settings_.probes;
      spec.build.clear();
      spec.target.make.merge(Variables(settings_.target.make));
      spec.target.no_symvers = spec.target.no_symvers || settings_.target.no_symvers;
      spec.target.o2ib_errata = spec.target.o2ib_errata || settings_.target.o2ib_errata;
      if (spec.target.o2ib == "auto") {
        spec.target.o2ib = settings_.target.o2ib;
        append(spec.target.downloads, settings_.target.downloads);
      }
      if (spec.release.empty())
        spec.release =
            kernel_at(spec.target.linux_tree, false, context_).value_or(AxisValue()).release;
      add_target({file.parent_path() / spec.name, spec.name, spec.release}, {.spec = spec});
    }
  }

  void add_saved(const fs::path& file) {
    for (auto& cell : read_saved_cells(file)) {
      const TargetInfo& target = cell.report.target;
      std::string label = cell.name;
      if (label.empty()) {
        label = target.release.empty() ? label_of(file) : target.release;
        if (!target.stack_version.empty()) label += "+ofed-" + target.stack_version;
      }
      // The cells of two matrices are told apart by their files' paths, and then their own names.
      const AxisValue value{cell.name.empty() ? file : file.parent_path() / cell.name, label,
                            target.release};
      add_target(value, {std::move(cell)});
    }
  }

  void add_target(const AxisValue& value, HistoryTarget target) {
    values_.push_back(value);
    targets_.push_back(std::move(target));
  }

  bool is_installed(const std::string& release) {
    if (!installed_) {
      Strings unreadable;
      installed_.emplace();
      for (const auto& tree : installed_kernels(&unreadable))
        installed_->push_back(release_of_tree(tree));
    }
    return has(*installed_, release);
  }

  const CellSpec& settings_;
  Context& context_;
  std::set<std::string> seen_;
  std::optional<Strings> installed_;
  std::vector<AxisValue> values_;  // The name and the release of each of `targets_`.
  std::vector<HistoryTarget> targets_;
};

// The probes that the saved reports among the targets have, in their order.
Strings saved_probes(const History& history, bool with_private) {
  Strings names;
  std::set<std::string_view> seen;
  for (const auto& target : history.targets) {
    for (const auto& result : target.cell.report.results) {
      if ((with_private || !result.is_private) && seen.insert(result.name).second)
        names.push_back(result.name);
    }
  }
  return names;
}

bool has_trees(const History& history) {
  return std::ranges::any_of(history.targets, [](const auto& t) { return t.spec.has_value(); });
}

std::vector<Topic> every_probe(const History& history, const Probes& probes, bool packs_given) {
  std::vector<Topic> topics;
  std::set<std::string> known;
  for (const auto& probe : probes) {
    if (!probe.is_private && (packs_given || has_trees(history))) {
      topics.push_back({probe.name});
      known.insert(probe.name);
    }
  }
  for (const auto& name : packs_given ? Strings() : saved_probes(history, false)) {
    if (!known.contains(name)) topics.push_back({name, TopicKind::probe, true});
  }
  return topics;
}

// The probe whose macro has this name in a saved report, or under --prefix; else the name itself.
std::string probe_of_macro(const std::string& name, const std::string& prefix,
                           const History& history, const Probes& probes) {
  for (const auto& target : history.targets) {
    const Report& report = target.cell.report;
    for (const auto& result : report.results) {
      if (report.prefix + result.name == name || prefix + result.name == name) return result.name;
    }
  }
  return without_prefix(name, prefix, probes);
}

std::vector<Topic> named_topics(const HistoryRequest& request, const History& history,
                                const Probes& probes) {
  const Strings saved = saved_probes(history, true);
  std::vector<Topic> topics;
  for (const auto& typed : request.names) {
    const CName parsed = parse_name(probe_of_macro(typed, request.prefix, history, probes));
    const std::string name = parsed.text();
    if (const auto known = std::ranges::find(topics, name, &Topic::name); known != topics.end()) {
      // The topic of a C name's export follows that of the name.
      if (parsed.is_export && known->kind == TopicKind::c_name)
        std::next(known)->is_implied = false;
      continue;
    }
    if (const bool in_packs = probe_named(name, probes) != nullptr;
        !parsed.is_export && (has(saved, name) || (in_packs && has_trees(history)))) {
      topics.push_back({name, TopicKind::probe, !in_packs});
    } else if (has_trees(history)) {
      topics.push_back({name, TopicKind::c_name});
      topics.push_back(
          {export_result_name(name), TopicKind::symbol_export, false, !parsed.is_export});
    } else {
      throw bad_input(
          "--name: the saved reports have no probe {}{}\nfix: give the trees; only they can be "
          "asked for a C name or another probe",
          name, did_you_mean(name, saved));
    }
  }
  return topics;
}

}  // namespace

std::vector<HistoryTarget> find_targets(const Strings& typed, const CellSpec& settings,
                                        Context& context) {
  TargetFinder finder(settings, context);
  for (const auto& word : typed) finder.add(word);
  std::vector<HistoryTarget> targets = finder.sorted();
  if (targets.empty()) throw bad_input("none of the targets holds a kernel's configured headers");
  return targets;
}

History plan_history(const HistoryRequest& request, Context& context) {
  const Probes probes = load_probes(request.settings.probes, &context.console);
  History history{.targets = find_targets(request.targets, request.settings, context),
                  .named = !request.names.empty()};
  history.topics = history.named ? named_topics(request, history, probes)
                                 : every_probe(history, probes, request.packs_given);
  Strings names;
  for (const auto& topic : history.topics) {
    if (!history.named || topic.is_implied || topic.only_in_saved_reports) continue;
    // Asking for an export answers for its name too, which is the topic before it.
    if (topic.kind == TopicKind::symbol_export) names.pop_back();
    names.push_back(topic.name);
  }
  for (auto& target : history.targets) {
    if (target.spec) target.spec->history_names = names;
  }
  return history;
}

}  // namespace kfeat
