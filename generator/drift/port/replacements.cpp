#include "drift/port/replacements.hpp"

#include "drift/source/probe_question.hpp"

namespace kfeat {
namespace {

size_t position_of(const Workbench* bench, const Workbenches& benches) {
  return static_cast<size_t>(std::distance(
      benches.begin(), std::ranges::find_if(benches, [&](auto& b) { return &b == bench; })));
}

// Those of the includes that lead to the name on the oldest and on the newest target that has it.
// None if on one of the two none does.
Strings includes_leading_to(const Need& need, const Strings& includes,
                            std::vector<Workbench*> having) {
  if (having.size() > 2) having.erase(having.begin() + 1, having.end() - 1);
  std::vector<DeclarationQuery> queries;
  for (const auto& header : includes)
    queries.push_back({{"linux/module.h", header}, need.drift.name});
  Strings leading;
  for (Workbench* bench : having) {
    const auto found = bench->engine.declarations(queries);
    if (std::ranges::all_of(found, &std::vector<Declaration>::empty)) return {};
    for (size_t i = 0; i < includes.size(); ++i) {
      if (!found[i].empty()) append_new(leading, includes[i]);
    }
  }
  return leading;
}

// A probe should see what the driver sees. The header that declares the name is enough if the
// driver always includes it. Otherwise the next kernel may lack that header, so the driver's own
// includes are used.
ProbeWish wish_for(const Need& need, Workbenches& benches, const HeaderViews& views) {
  ProbeWish wish{.drift = need.drift, .only_called = need.only_called};
  wish.is_good = [](const Strings&) { return true; };
  if (need.drift.entity == Subject::header || need.drift.kind == DriftKind::lost_export)
    return wish;
  std::vector<Workbench*> having;
  for (auto& bench : benches) {
    Strings chain = views.form_of({need.drift.name, need.drift.member}, bench, need.unit).headers;
    if (chain.empty()) continue;
    wish.header_chains.push_back(std::move(chain));
    having.push_back(&bench);
  }
  const Includes includes = views.includes_of(need.unit);
  const auto is_included = [&](const Strings& chain) { return has(includes.always, chain[0]); };
  Strings few;
  if (std::ranges::all_of(wish.header_chains, is_included)) {
    for (const auto& chain : wish.header_chains) append_new(few, chain[0]);
  } else {
    few = includes_leading_to(need, includes.always, having);
  }
  // A header such as linux/mpage.h compiles only after others.
  wish.include_lists = {includes.always};
  append_new(wish.include_lists[0], "linux/module.h");
  if (!few.empty()) {
    wish.include_lists.insert(wish.include_lists.begin(), few);
    return wish;
  }
  // If no target has the name, it may have been in a header that only other kernels include.
  if (having.empty()) {
    for (const auto& header : includes.elsewhere) wish.optional_includes.push_back({header});
    if (!includes.sometimes.empty()) wish.optional_includes.push_back(includes.sometimes);
  }
  for (const auto& chain : wish.header_chains) {
    if (!has(wish.include_lists[0], chain.back()) &&
        !has(wish.optional_includes, Strings{chain.back()}))
      wish.optional_includes.push_back({chain.back()});
  }
  return wish;
}

// The needs of all clusters, each with its probe. Needs that ask the same share one.
class NeedProbes {
 public:
  void add(const Need& need, Workbenches& benches, const HeaderViews& views) {
    auto wish = wishes_.begin() + static_cast<long>(position_for(need));
    if (wish == wishes_.end()) wish = wishes_.insert(wish, wish_for(need, benches, views));
    const bool yes = need.wants_yes == need.is_lookalike;
    // A probe that says no where the name is declared has the wrong includes.
    std::vector<size_t> declared;
    for (const auto& bench : benches) {
      if (need.drift.kind == DriftKind::vanished &&
          views.form_of({need.drift.name, need.drift.member}, bench, need.unit).exists)
        declared.push_back(position_of(&bench, benches));
    }
    wish->is_good = [yes, declared, at = position_of(need.witness, benches),
                     before = wish->is_good](const Strings& answers) {
      return answers[at] == (yes ? "yes" : "no") && before(answers) &&
             std::ranges::all_of(declared, [&](size_t i) { return answers[i] == "yes"; });
    };
  }

  void make(Workbenches& benches, const Probes& given, const Uses& uses, Console& console) {
    std::vector<Engine*> engines;
    for (auto& bench : benches) engines.push_back(&bench.engine);
    made_ = make_probes(wishes_, engines, given, uses.identifiers(), console);
  }

  const std::optional<MadeProbe>& probe_for(const Need& need) const {
    return made_.at(position_for(need));
  }

 private:
  size_t position_for(const Need& need) const {
    const auto is_same = [&](const ProbeWish& wish) {
      return wish.drift.kind == need.drift.kind && wish.only_called == need.only_called &&
             wish.drift.new_header == need.drift.new_header &&
             question_about(wish.drift) == question_about(need.drift);
    };
    return static_cast<size_t>(std::ranges::find_if(wishes_, is_same) - wishes_.begin());
  }

  std::vector<ProbeWish> wishes_;
  std::vector<std::optional<MadeProbe>> made_;
};

// A function that takes two arguments exists, and so does a struct that has a member.
// A lookalike's type adds nothing to its number of arguments.
bool is_implied(const Need& need, const std::vector<Need>& needs) {
  if (need.is_lookalike && need.drift.kind == DriftKind::type) {
    return std::ranges::any_of(needs, [&](const Need& other) {
      return other.drift.title() == need.drift.title() && other.drift.kind == DriftKind::arity;
    });
  }
  return need.drift.kind == DriftKind::vanished && need.wants_yes &&
         std::ranges::any_of(needs, [&](const Need& other) {
           return other.wants_yes && other.drift.name == need.drift.name &&
                  (other.drift.member == need.drift.member
                       ? other.drift.kind == DriftKind::arity || other.drift.kind == DriftKind::type
                       : need.drift.member.empty());
         });
}

// Whether the other branch needs another form of the same name. The two branches then rule each
// other out, so that one difference is the whole reason.
bool is_decisive(const Need& need, const std::vector<Need>& needs) {
  const auto is_about_form = [](const Need& one) {
    return !one.is_lookalike && !one.is_conditional &&
           (one.drift.kind == DriftKind::arity || one.drift.kind == DriftKind::type);
  };
  return std::ranges::any_of(needs, [&](const Need& other) {
    return other.newer != need.newer && other.drift.title() == need.drift.title() &&
           !(other.is_doubtful && need.is_doubtful) &&
           (other.wants_yes != need.wants_yes || (is_about_form(need) && is_about_form(other)));
  });
}

struct Option {
  Replacement replacement;
  std::vector<const MadeProbe*> probes;  // One for each term.
  bool is_last_resort = false;           // Only to mend a target, since it is less sure to last.
  // It asks for the exact new type of some data, to which a later kernel may add a harmless const.
  bool is_brittle = false;
};

class Decider {
 public:
  Decider(Workbenches& benches, const NeedProbes& probes) : benches_(benches), probes_(probes) {}

  std::optional<Option> choose(const Cluster& cluster, const std::vector<Need>& needs) {
    std::vector<Option> options;
    for (const bool lookalike : {false, true}) {
      for (const bool newer : {true, false}) add_option(cluster, needs, newer, lookalike, options);
    }
    std::ranges::stable_sort(options, {}, [&](const Option& option) {
      const auto is_new = [](const MadeProbe* p) { return p->home == MadeProbe::Home::nowhere; };
      return std::tuple(option.is_last_resort, targets_changed_by(option),
                        std::ranges::any_of(option.probes, is_new), option.is_brittle,
                        option.probes.size());
    });
    std::vector<size_t> mended = targets_mended_by(cluster);
    found_a_reason = !options.empty() && (!mended.empty() || !options[0].is_last_resort);
    for (Option option : std::vector(options)) {
      option.replacement.only_overrules = option.is_last_resort = true;
      options.push_back(option);
    }
    for (auto& option : options) {
      if ((mended.empty() && (option.is_last_resort || !tells_targets_apart(option))) ||
          !holds(option))
        continue;
      option.replacement.mended = std::move(mended);
      return option;
    }
    return std::nullopt;
  }

  // Without an option, the tests are left as they are.
  void settle(const Cluster& cluster, const std::optional<Option>& option) {
    for (auto& bench : benches_) {
      if (option) bench.choice = choice_under(*option, bench);
      for (const size_t test : option ? TestSet() : cluster.tests) bench.choice.erase(test);
    }
  }

  bool found_a_reason = false;  // In the last call of `choose`.

 private:
  // The branch on one side is taken where all that it is known to need is there. Then on any kernel
  // that can compile one of the two branches, such a one is taken.
  void add_option(const Cluster& cluster, const std::vector<Need>& all, bool newer, bool lookalike,
                  std::vector<Option>& options) {
    std::vector<Need> needs = all;
    std::erase_if(needs, [&](const Need& need) {
      return need.newer != newer || need.is_lookalike != lookalike || need.only_confirms ||
             !probes_.probe_for(need);
    });
    std::ranges::stable_partition(needs, [](const Need& need) { return !need.is_doubtful; });
    const auto decides = [&](const Need& need) { return is_decisive(need, all); };
    if (const auto first = std::ranges::find_if(needs, decides); first != needs.end())
      needs = {Need(*first)};
    else
      std::erase_if(needs, [](const Need& need) { return need.is_doubtful; });
    // With further tests inside it, the branch needs other things on other kernels.
    const bool is_open = std::ranges::any_of(needs, &Need::is_conditional);
    if (!std::ranges::all_of(needs, &Need::is_conditional))
      std::erase_if(needs, [](const Need& need) { return need.is_conditional; });
    Option option{{cluster.tests, newer}, {}, lookalike || is_open};
    for (const auto& need : needs) {
      const MadeProbe& made = *probes_.probe_for(need);
      const Term term{made.probe.name, need.wants_yes};
      if (is_implied(need, needs) || has(option.replacement.terms, term)) continue;
      option.replacement.terms.push_back(term);
      option.probes.push_back(&made);
      option.is_brittle = option.is_brittle || (newer && need.drift.kind == DriftKind::type &&
                                                !contains(need.drift.new_type, "("));
    }
    if (option.probes.empty()) return;
    const bool is_seen_to_hold = std::ranges::any_of(
        benches_, [&](const Workbench& bench) { return terms_hold(option, bench); });
    if (!lookalike && (is_open || !is_seen_to_hold) && !confirm(option, all) && is_open && !newer)
      return;
    options.push_back(std::move(option));
  }

  // That the needs are unmet says little if no target meets them, or if the branch has an #elif for
  // kernels that are older still: on those, the name has not come yet. So the other branch is taken
  // only where something that it uses is there too. False if it uses nothing.
  bool confirm(Option& option, const std::vector<Need>& needs) const {
    Replacement& replacement = option.replacement;
    const auto need = std::ranges::find_if(needs, [&](const Need& other) {
      return other.only_confirms && other.newer != replacement.newer && probes_.probe_for(other);
    });
    if (need == needs.end()) return false;
    size_t first = 0;
    const size_t witness = position_of(need->witness, benches_);
    while (first + 1 < option.probes.size() &&
           (option.probes[first]->answers[witness] == "yes") == replacement.terms[first].wants_yes)
      ++first;
    const MadeProbe& made = *probes_.probe_for(*need);
    replacement.newer = need->newer;
    replacement.terms = {{made.probe.name},
                         {replacement.terms[first].probe, !replacement.terms[first].wants_yes}};
    option.probes = {&made, option.probes[first]};
    return true;
  }

  bool terms_hold(const Option& option, const Workbench& bench) const {
    for (size_t i = 0; i < option.probes.size(); ++i) {
      const bool yes = option.probes[i]->answers[position_of(&bench, benches_)] == "yes";
      if (yes != option.replacement.terms[i].wants_yes) return false;
    }
    return true;
  }

  bool tells_targets_apart(const Option& option) const {
    std::set<bool> outcomes;
    for (const auto& bench : benches_) outcomes.insert(terms_hold(option, bench));
    return outcomes.size() > 1;
  }

  TestSet choice_under(const Option& option, const Workbench& bench) const {
    const Replacement& replacement = option.replacement;
    const bool holds = terms_hold(option, bench);
    if (!replacement.only_overrules || !holds)
      return bench.with_side(bench.choice, replacement.tests, holds == replacement.newer);
    TestSet turned = bench.choice;
    for (const size_t test : replacement.tests) turned.erase(test);
    return turned;
  }

  bool changes(const Option& option, Workbench& bench) const {
    const TestSet turned = choice_under(option, bench);
    return std::ranges::any_of(bench.trial(bench.choice).reached, [&](size_t test) {
      return turned.contains(test) != bench.choice.contains(test);
    });
  }

  size_t targets_changed_by(const Option& option) const {
    return static_cast<size_t>(
        std::ranges::count_if(benches_, [&](Workbench& bench) { return changes(option, bench); }));
  }

  std::vector<size_t> targets_mended_by(const Cluster& cluster) const {
    std::vector<size_t> mended;
    for (auto& bench : benches_) {
      TestSet untouched = bench.choice;
      for (const size_t test : cluster.tests) untouched.erase(test);
      if (bench.trial(untouched).failures() > bench.trial(bench.choice).failures())
        mended.push_back(position_of(&bench, benches_));
    }
    return mended;
  }

  // No target gets a new error, and one that built before gets the very same code.
  bool holds(const Option& option) const {
    return std::ranges::all_of(benches_, [&](Workbench& bench) {
      if (!changes(option, bench)) return true;
      const TestSet turned = choice_under(option, bench);
      if (bench.built_before) return bench.keeps_code(turned);
      const Trial trial = bench.trial(turned);
      const auto falls_back = [&](size_t test) {
        return turned.contains(test) && bench.must_stay.contains(test);
      };
      return trial.failures() <= bench.trial(bench.choice).failures() &&
             std::ranges::none_of(trial.reached, falls_back);
    });
  }

  Workbenches& benches_;
  const NeedProbes& probes_;
};

// A long row of macros in each #if would bury the code, so more than two get one name.
void record(Option option, Decisions& decisions) {
  Replacement& replacement = option.replacement;
  const auto add = [&](const MadeProbe& made) {
    const auto name_of = [](const MadeProbe& known) { return known.probe.name; };
    if (std::ranges::find(decisions.probes, made.probe.name, name_of) == decisions.probes.end())
      decisions.probes.push_back(made);
  };
  if (replacement.terms.size() > 2) {
    MadeProbe all{{{.kind = Kind::all}}, {}, Strings(option.probes[0]->answers.size(), "yes")};
    for (size_t i = 0; i < replacement.terms.size(); ++i) {
      const Term& term = replacement.terms[i];
      all.probe.operands.push_back({term.probe, !term.wants_yes});
      for (size_t target = 0; target < all.answers.size(); ++target) {
        if ((option.probes[i]->answers[target] == "yes") != term.wants_yes)
          all.answers[target] = "no";
      }
    }
    const auto is_another = [&](const MadeProbe& known) {
      return known.probe.name == all.probe.name && known.probe.operands != all.probe.operands;
    };
    const std::string name = replacement.terms[0].probe + "_API";
    all.probe.name = name;
    for (int number = 2; std::ranges::any_of(decisions.probes, is_another); ++number)
      all.probe.name = fmt::format("{}_{}", name, number);
    replacement.terms = {{all.probe.name}};
    add(all);
  }
  for (const MadeProbe* made : option.probes) add(*made);
  decisions.replacements.push_back(replacement);
}

}  // namespace

Decisions decide_replacements(const std::vector<Cluster>& clusters, Workbenches& benches,
                              HeaderViews& views, const VersionTests& tests, const Probes& given,
                              Console& console) {
  std::vector<std::vector<Need>> needs;
  NeedProbes probes;
  for (const auto& cluster : clusters) {
    console.progress(fmt::format("finding reason {} of {}", needs.size() + 1, clusters.size()));
    needs.push_back(needs_of(cluster, benches, views, tests));
    for (const auto& need : needs.back()) {
      console.trace(
          fmt::format("{}: the {} branch {} {}", tests.all[*cluster.tests.begin()].place(),
                      need.newer ? "newer" : "older", need.wants_yes ? "needs" : "must not have",
                      macro_name_for(need.drift)));
      probes.add(need, benches, views);
    }
  }
  probes.make(benches, given, views.uses(), console);

  Decisions decisions;
  for (size_t test = 0; test < tests.all.size(); ++test) {
    const bool is_reached = std::ranges::any_of(benches, [&](Workbench& bench) {
      return bench.trial(bench.choice).reached.contains(test);
    });
    decisions.left[test] = is_reached ? WhyLeft::same_branch : WhyLeft::not_compiled;
  }
  Decider decider(benches, probes);
  for (size_t i = 0; i < clusters.size(); ++i) {
    console.progress(fmt::format("choosing probe {} of {}", i + 1, clusters.size()));
    const Cluster& cluster = clusters[i];
    std::set<bool> sides;
    for (auto& bench : benches) {
      for (const size_t test : bench.trial(bench.choice).reached) {
        if (cluster.tests.contains(test))
          sides.insert({bench.is_newer(test, bench.choice), bench.is_newer(test, {})});
      }
    }
    const auto option = sides.size() > 1 ? decider.choose(cluster, needs[i]) : std::nullopt;
    decider.settle(cluster, option);
    if (option) record(*option, decisions);
    for (const size_t test : cluster.tests) {
      decisions.left[test] = sides.size() < 2           ? WhyLeft::same_branch
                             : cluster.failures.empty() ? WhyLeft::both_compile
                             : decider.found_a_reason   ? WhyLeft::would_change_code
                                                        : WhyLeft::no_reason_found;
      if (option) decisions.left.erase(test);
    }
  }
  // What is left alone is as the driver has it, even where no trial came to it.
  for (auto& bench : benches)
    std::erase_if(bench.choice, [&](size_t test) { return decisions.left.contains(test); });
  return decisions;
}

}  // namespace kfeat
