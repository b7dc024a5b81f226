#include "drift/port/clusters.hpp"

namespace kfeat {
namespace {

// Places are left out, since the compiler names an undeclared function only where it is first used.
std::set<std::string> messages_of(const std::vector<TrialError>& errors) {
  std::set<std::string> messages;
  for (const auto& error : errors) messages.insert(error.message);
  return messages;
}

// The whole group on one side, on one target. The driver then agrees with itself, so the errors
// are all between it and the headers.
struct GroupTrial {
  Workbench* bench = nullptr;
  bool newer = false;
  Trial own;  // With the target's own choice.
  std::set<std::string> messages;

  TestSet turned_for(const TestSet& tests) const {
    return bench->with_side(bench->choice, tests, newer);
  }
  bool moves(const TestSet& tests) const {
    return std::ranges::any_of(tests, [&](size_t test) {
      return own.reached.contains(test) && bench->is_newer(test, bench->choice) != newer;
    });
  }
  std::vector<TrialError> errors_for(const TestSet& tests) const {
    return bench->trial(turned_for(tests)).errors_beyond(own);
  }
  // The errors that come only because the rest of the group has stayed behind.
  std::vector<TrialError> discord_for(const TestSet& tests) const {
    std::vector<TrialError> errors = errors_for(tests);
    const auto known = messages_of(own.errors);
    std::erase_if(errors, [&](const TrialError& error) {
      return messages.contains(error.message) || known.contains(error.message) ||
             !error.symbol.empty();
    });
    return errors;
  }
};

class GroupSplitter {
 public:
  GroupSplitter(const TestSet& group, Workbenches& benches, const VersionTests& tests)
      : tests_(tests.all) {
    std::set<bool> sides;
    bool is_turned = false;
    for (auto& bench : benches) {
      const Trial own = bench.trial(bench.choice);
      for (const bool newer : {false, true}) {
        const GroupTrial trial{&bench, newer, own};
        if (!trial.moves(group)) continue;
        trials_.push_back(trial);
        sides.insert(newer);
      }
      for (const size_t test : group) {
        if (!own.reached.contains(test)) continue;
        reached_.insert(test);
        is_turned = is_turned || bench.choice.contains(test);
      }
    }
    if (sides.size() < 2 && !is_turned) reached_.clear();
  }

  std::vector<Cluster> run() {
    if (reached_.empty()) return {};
    try_whole_group();
    std::vector<Cluster> clusters;
    for (auto& tests : joined(find_parts())) clusters.push_back({std::move(tests)});
    for (const auto& cluster : clusters) {
      for (const auto& trial : trials_) {
        if (is_telling(trial, cluster.tests)) trial.bench->prepare(trial.turned_for(cluster.tests));
      }
    }
    for (auto& cluster : clusters) {
      for (const auto& trial : trials_) {
        if (!is_telling(trial, cluster.tests)) continue;
        if (auto errors = trial.errors_for(cluster.tests); !errors.empty())
          cluster.failures.push_back({trial.bench, trial.newer, std::move(errors)});
      }
    }
    return clusters;
  }

 private:
  void try_whole_group() {
    for (const auto& trial : trials_) trial.bench->prepare(trial.turned_for(reached_));
    for (auto& trial : trials_) trial.messages = messages_of(trial.errors_for(reached_));
  }

  // Whether it can show anything that an earlier trial of these tests has not.
  bool is_telling(const GroupTrial& trial, const TestSet& tests) const {
    const auto is_alike = [&](const GroupTrial& other) {
      return other.newer == trial.newer && other.messages == trial.messages && other.moves(tests);
    };
    return trial.moves(tests) && !trial.messages.empty() &&
           &*std::ranges::find_if(trials_, is_alike) == &trial;
  }

  // One trial for each side, which is enough to see whether the driver disagrees with itself.
  std::vector<const GroupTrial*> witnesses_for(const TestSet& tests) const {
    std::vector<const GroupTrial*> witnesses;
    for (const bool newer : {false, true}) {
      const auto first = std::ranges::find_if(
          trials_, [&](const auto& trial) { return trial.newer == newer && trial.moves(tests); });
      if (first != trials_.end()) witnesses.push_back(&*first);
    }
    return witnesses;
  }

  bool stands_alone(const TestSet& tests) const {
    return std::ranges::all_of(witnesses_for(tests), [&](const GroupTrial* trial) {
      return trial->discord_for(tests).empty();
    });
  }

  // For each test, itself and the tests that its errors point to.
  std::vector<TestSet> find_parts() const {
    std::vector<TestSet> parts;
    for (const size_t test : reached_) parts.push_back({test});
    const auto is_silent = [](const GroupTrial& trial) { return trial.messages.empty(); };
    if (std::ranges::all_of(trials_, is_silent)) return {reached_};
    for (const auto& part : parts) {
      for (const GroupTrial* trial : witnesses_for(part))
        trial->bench->prepare(trial->turned_for(part));
    }
    std::map<std::string, size_t> first_at;
    for (auto& part : parts) {
      const size_t test = *part.begin();
      for (const GroupTrial* trial : witnesses_for({test})) {
        for (const auto& error : trial->discord_for({test})) {
          for (const auto& place : places_of(error)) {
            if (place == error.origin()) part.insert(first_at.emplace(place, test).first->second);
            for (const size_t other : reached_) {
              if (tests_[other].governs(place)) part.insert(other);
            }
          }
        }
      }
    }
    parts = joined(parts);
    for (auto& part : parts) {
      if (!stands_alone(part)) part = with_partners(part);
    }
    return parts;
  }

  // Where the errors do not point to them, the partners are what cannot be left out of the group.
  TestSet with_partners(const TestSet& part) const {
    TestSet whole = reached_;
    std::vector<TestSet> spares = {reached_};
    std::erase_if(spares[0], [&](size_t test) { return part.contains(test); });
    while (!spares.empty()) {
      const TestSet spare = std::move(spares.back());
      spares.pop_back();
      TestSet rest = whole;
      std::erase_if(rest, [&](size_t test) { return spare.contains(test); });
      if (stands_alone(rest)) {
        whole = rest;
      } else if (spare.size() > 1) {
        const auto middle = std::next(spare.begin(), static_cast<long>(spare.size() / 2));
        append(spares, {TestSet(spare.begin(), middle), TestSet(middle, spare.end())});
      }
    }
    return whole;
  }

  // Sets that share a test become one.
  static std::vector<TestSet> joined(const std::vector<TestSet>& parts) {
    std::vector<TestSet> sets;
    for (TestSet part : parts) {
      std::erase_if(sets, [&](const TestSet& other) {
        const bool shares = std::ranges::any_of(other, [&](size_t t) { return part.contains(t); });
        if (shares) part.insert(other.begin(), other.end());
        return shares;
      });
      sets.push_back(std::move(part));
    }
    return sets;
  }

  const std::vector<VersionTest>& tests_;
  TestSet reached_;
  std::vector<GroupTrial> trials_;
};

}  // namespace

std::vector<Cluster> find_clusters(Workbenches& benches, const VersionTests& tests,
                                   Context& context) {
  std::map<std::string, TestSet> groups;
  for (size_t i = 0; i < tests.all.size(); ++i) groups[tests.all[i].version].insert(i);
  std::vector<Cluster> clusters;
  size_t done = 0;
  for (const auto& [version, group] : groups) {
    context.console.progress(
        fmt::format("trying the other branches of version {} of {}", ++done, groups.size()));
    append(clusters, GroupSplitter(group, benches, tests).run());
  }
  std::ranges::sort(clusters, {}, [](const Cluster& cluster) { return *cluster.tests.begin(); });
  return clusters;
}

}  // namespace kfeat
