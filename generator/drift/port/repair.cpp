#include "drift/port/repair.hpp"

namespace kfeat {
namespace {

// A name that the branches of more versions than this spell says nothing about which is meant.
constexpr size_t kMostVersionsForAName = 6;
constexpr size_t kMostDetours = 6;

struct Move {
  TestSet tests;
  bool to_newer = false;
  Strings units;  // The C files whose errors it is meant to mend; all of them if none is named.
  bool operator==(const Move& other) const {
    return tests == other.tests && to_newer == other.to_newer;
  }
};

// One C file for each error, though an error in a header shows in many. None if it takes a link.
Strings units_showing(const std::vector<TrialError>& errors) {
  Strings units;
  std::set<std::string> shown;
  for (const auto& error : errors) {
    if (error.line == 0) return {};
    if (shown.insert(error.origin()).second) append_new(units, error.unit);
  }
  return units;
}

class RepairSearch {
 public:
  RepairSearch(Workbench& bench, const VersionTests& tests, Context& context)
      : bench_(bench), tests_(tests.all), context_(context) {
    for (size_t i = 0; i < tests_.size(); ++i) {
      groups_[tests_[i].version].insert(i);

      for (const auto& token : tests_[i].file->tokens) {
        if (token.line <= tests_[i].line || token.line >= tests_[i].endif_line) continue;
        if (token.directive == "include" || token.directive == "define") acts_from_afar_.insert(i);
        if (is_identifier(token.text) && !is_c_keyword(token.text))
          spelt_under_[std::string(token.text)].insert(i);
      }
    }
  }

  TestSet run(TestSet turned) {
    while (true) {
      turned = descend(turned, {}, 1);
      const Trial now = bench_.trial(turned);
      if (now.errors.empty()) return without_needless_turns(turned);
      // An error need not lie near its test, if that guards an #include or a #define.
      std::vector<Move> moves;
      const Strings units = units_showing(now.errors);
      for (const size_t test : now.reached) {
        if (acts_from_afar_.contains(test)) add_group_move(moves, test, turned, units);
      }
      if (!take_better(moves, turned) && !take_detour(moves, turned, 0))
        return without_needless_turns(turned);
    }
  }

 private:
  // A turn that a later one has made needless will be left out of the patch. If it hides further
  // tests, it must go now, so that those are looked at.
  TestSet without_needless_turns(TestSet turned) {
    for (const size_t test : TestSet(turned)) {
      const auto is_within_it = [&](const VersionTest& other) {
        return other.version != tests_[test].version && tests_[test].governs(other.place());
      };
      if (std::ranges::none_of(tests_, is_within_it)) continue;
      for (const TestSet& undone : {groups_.at(tests_[test].version), TestSet{test}}) {
        TestSet rest = turned;
        std::erase_if(rest, [&](size_t other) { return undone.contains(other); });
        if (turned.contains(test) &&
            bench_.trial(rest).failures() <= bench_.trial(turned).failures())
          turned = rest;
      }
    }
    return turned;
  }

  void add_move(std::vector<Move>& moves, Move move) const {
    std::erase_if(move.tests,
                  [&](size_t test) { return !move.to_newer && bench_.must_stay.contains(test); });
    if (!move.tests.empty() && !has(moves, move)) moves.push_back(std::move(move));
  }

  void add_group_move(std::vector<Move>& moves, size_t test, const TestSet& turned,
                      const Strings& units) const {
    add_move(moves, {groups_.at(tests_[test].version), !bench_.is_newer(test, turned), units});
  }

  // The tests around each error, the innermost first, and then those whose branches spell a name
  // that its message or its line has.
  std::vector<size_t> suspects_for(const TrialError& error) const {
    std::vector<size_t> suspects;
    std::set<std::string> names = identifiers_in(error.symbol);
    const auto parts = split(error.message, '\'');
    for (size_t i = 1; i < parts.size(); i += 2) names.merge(identifiers_in(parts[i]));
    for (const auto& place : places_of(error)) {
      for (size_t i = tests_.size(); i-- > 0;) {
        if (tests_[i].governs(place)) suspects.push_back(i);
      }
      names.merge(identifiers_in(source_line_at(place)));
    }
    for (const auto& name : names) {
      const auto found = spelt_under_.find(name);
      if (found == spelt_under_.end()) continue;
      std::set<std::string> versions;
      for (const size_t test : found->second) versions.insert(tests_[test].version);
      if (versions.size() <= kMostVersionsForAName)
        suspects.insert(suspects.end(), found->second.begin(), found->second.end());
    }
    return suspects;
  }

  // Whole groups go first, since tests of one version often work only together.
  std::vector<Move> moves_against(const std::vector<TrialError>& errors, const TestSet& turned) {
    const TestSet reached = bench_.trial(turned).reached;
    std::vector<std::pair<size_t, size_t>> ranked;
    std::map<size_t, std::vector<TrialError>> of_test;
    std::map<std::string, std::vector<TrialError>> of_version;
    for (const auto& error : errors) {
      size_t rank = 0;
      for (const size_t test : suspects_for(error)) {
        if (!reached.contains(test)) continue;
        ranked.emplace_back(rank++, test);
        of_test[test].push_back(error);
        of_version[tests_[test].version].push_back(error);
      }
    }
    std::ranges::sort(ranked);
    std::vector<Move> moves;
    for (const auto& [rank, test] : ranked)
      add_group_move(moves, test, turned, units_showing(of_version[tests_[test].version]));
    for (const auto& [rank, test] : ranked)
      add_move(moves, {{test}, !bench_.is_newer(test, turned), units_showing(of_test[test])});
    return moves;
  }

  TestSet after(const Move& move, const TestSet& turned) const {
    return bench_.with_side(turned, move.tests, move.to_newer);
  }

  // Whether it removes any error. That takes only the files that it is meant for.
  bool is_promising(const Move& move, const TestSet& turned) {
    return !bench_.trial(turned, move.units)
                .errors_beyond(bench_.trial(after(move, turned), move.units))
                .empty();
  }

  // Makes the first move that leaves fewer errors. A move that has failed is tried again only after
  // all the others, since it will mostly fail again.
  bool take_better(std::vector<Move> moves, TestSet& turned) {
    std::ranges::stable_partition(moves, [&](const Move& move) { return !has(failed_, move); });
    const Trial::Score failures = bench_.trial(turned).failures();
    for (size_t i = 0; i < moves.size(); ++i) {
      context_.console.progress(fmt::format("{}: {} left, after {}",
                                            bench_.engine.target().kernel().release,
                                            count_of(failures.first + failures.second, "error"),
                                            count_of(bench_.compiles, "compile")));
      const size_t jobs = context_.runner.jobs();
      for (size_t next = i; i % jobs == 0 && next < std::min(moves.size(), i + jobs); ++next)
        bench_.prepare(after(moves[next], turned), moves[next].units);
      if (is_promising(moves[i], turned) &&
          bench_.trial(after(moves[i], turned)).failures() < failures) {
        turned = after(moves[i], turned);
        return true;
      }
      if (!has(failed_, moves[i])) failed_.push_back(moves[i]);
    }
    return false;
  }

  // A move may mend one error and bring others, which further moves then mend.
  bool take_detour(const std::vector<Move>& moves, TestSet& turned, int depth) {
    const Trial now = bench_.trial(turned);
    std::multimap<Trial::Score, TestSet> starts;
    for (const auto& move : moves) {
      if (is_promising(move, turned))
        starts.emplace(bench_.trial(after(move, turned)).failures(), after(move, turned));
    }
    size_t taken = 0;
    for (const auto& [failures, start] : starts) {
      if (!detours_.insert(start).second) continue;
      if (++taken > kMostDetours) break;
      const TestSet end = descend(start, now, depth);
      if (bench_.trial(end).failures() >= now.failures()) continue;
      turned = end;
      return true;
    }
    return false;
  }

  // Works on the errors that `known` does not have, for as long as they get fewer.
  TestSet descend(TestSet turned, const Trial& known, int detours) {
    while (true) {
      const auto moves = moves_against(bench_.trial(turned).errors_beyond(known), turned);
      if (!take_better(moves, turned) && (detours == 0 || !take_detour(moves, turned, detours - 1)))
        return turned;
    }
  }

  Workbench& bench_;
  const std::vector<VersionTest>& tests_;
  Context& context_;
  std::map<std::string, TestSet> groups_;
  std::map<std::string, TestSet> spelt_under_;

  TestSet acts_from_afar_;
  std::vector<Move> failed_;
  std::set<TestSet> detours_;  // Where those that have been taken began.
};

}  // namespace

TestSet tests_that_must_stay(const Workbench& bench, Workbenches& all, const VersionTests& tests) {
  TestSet staying;
  TestSet works_later;
  for (auto& other : all) {
    for (const size_t test : other.trial({}).reached) {
      if (!other.is_newer(test, {})) continue;
      if (other.values.version_code < bench.values.version_code) staying.insert(test);
      if (other.built_before) works_later.insert(test);
    }
  }
  for (size_t test = 0; test < tests.all.size(); ++test) {
    if (!works_later.contains(test) && !tests.all[test].has_code_for(false)) staying.insert(test);
    if (!bench.is_newer(test, {})) staying.erase(test);
  }
  return staying;
}

TestSet find_repair(Workbench& bench, const VersionTests& tests, Context& context) {
  // Backports only move a kernel forward, so older branches come second, and must mend all.
  const TestSet must_stay = bench.must_stay;
  for (size_t test = 0; test < tests.all.size(); ++test) {
    if (bench.is_newer(test, {})) bench.must_stay.insert(test);
  }
  bench.links = false;
  TestSet forward = RepairSearch(bench, tests, context).run({});
  const TestSet all_newer = std::exchange(bench.must_stay, must_stay);
  TestSet compiling = RepairSearch(bench, tests, context).run(forward);
  if (!bench.trial(compiling).errors.empty()) {
    bench.must_stay = all_newer;
    return forward;
  }
  // Turning a test to be rid of one import is no repair while others are missing too, as when the
  // kernel was built without a whole subsystem.
  bench.links = true;
  TestSet linking = RepairSearch(bench, tests, context).run(compiling);
  bench.links = bench.trial(linking).errors.empty();
  return bench.links ? linking : compiling;
}

}  // namespace kfeat
