#pragma once

#include "drift/port/needs.hpp"
#include "drift/source/probe_maker.hpp"

// Decides, for each cluster, which probes take the place of its version tests.
namespace kfeat {

struct Term {
  std::string probe;
  bool wants_yes = true;
  bool operator==(const Term&) const = default;
};

/// The tests take the branch on one side exactly where all the terms hold.
struct Replacement {
  TestSet tests;
  bool newer = false;
  std::vector<Term> terms;
  /// The version test stays, and the terms only keep it from a branch that cannot compile. That is
  /// for targets that compile both branches, and disagree on which to take.
  bool only_overrules = false;
  std::vector<size_t> mended;  ///< The positions of the targets on which the tests were wrong.
};

enum class WhyLeft { not_compiled, same_branch, both_compile, no_reason_found, would_change_code };

struct Decisions {
  std::vector<Replacement> replacements;
  std::vector<MadeProbe> probes;  ///< Those that the replacements name, in the order of first use.
  std::map<size_t, WhyLeft> left;
};

/// Leaves each workbench's `choice` as the probes will make it.
Decisions decide_replacements(const std::vector<Cluster>& clusters, Workbenches& benches,
                              HeaderViews& views, const VersionTests& tests, const Probes& given,
                              Console& console);

}  // namespace kfeat
