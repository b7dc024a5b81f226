#pragma once

#include "drift/port/workbench.hpp"

namespace kfeat {

/// What goes wrong on a target if a cluster takes a side that it does not take there.
struct Failure {
  Workbench* bench = nullptr;
  bool newer = false;  ///< The side that fails.
  std::vector<TrialError> errors;
};

/// Tests of one version that must switch together, as a prototype and its definition do. Most
/// clusters are a single test.
struct Cluster {
  TestSet tests;
  std::vector<Failure> failures;  ///< None if both branches compile everywhere.
};

/// The clusters of the versions on which the targets' choices differ, or which a target has turned
/// round. The tests of other versions are in none.
std::vector<Cluster> find_clusters(Workbenches& benches, const VersionTests& tests,
                                   Context& context);

}  // namespace kfeat
