#pragma once

#include "drift/port/clusters.hpp"
#include "drift/port/header_views.hpp"

// From the errors of a branch to what that branch needs of the headers.
namespace kfeat {

struct Need {
  /// What a probe must ask. Its kind is `vanished` for the existence of a name.
  Drift drift;
  std::string unit;       ///< The C file that has the need, by its object's name.
  bool newer = false;     ///< The side of the cluster that has it.
  bool wants_yes = true;  ///< False where the branch defines the name itself.
  bool only_called = false;
  /// It comes from a line that a further version test governs, so on another kernel the branch may
  /// do without.
  bool is_conditional = false;
  /// Its type differs and it is on a faulty line, but something else explains the error better.
  bool is_doubtful = false;
  /// No target takes the branch that fails, so its own needs are unknown. This is how the failing
  /// target looks, and so a need of the branch that it takes.
  bool is_lookalike = false;
  /// A lookalike that no error points to, and that older kernels may well meet. It only bears out
  /// that a missing name has gone, rather than not come yet.
  bool only_confirms = false;
  /// The target on which the need is unmet, or for a lookalike, met.
  const Workbench* witness = nullptr;
};

std::vector<Need> needs_of(const Cluster& cluster, Workbenches& benches, HeaderViews& views,
                           const VersionTests& tests);

/// The header, name or member that the error says is missing, unless that is the driver's own.
std::optional<CName> missing_name(const TrialError& error, const Workbenches& benches,
                                  const HeaderViews& views);

}  // namespace kfeat
