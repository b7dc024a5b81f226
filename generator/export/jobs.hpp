#pragma once

#include "export/packs.hpp"

namespace kfeat {

/// Probes with the same flags and includes, which one process asks in turn. It can then precompile
/// those includes, and needs only one control for them.
struct ScriptJob {
  Strings lines;  ///< The job's file: `use_includes ...`, and then `probe ...` for each probe.
  std::vector<size_t> after;  ///< The jobs that must have ended before it.
};

struct ScriptPlan {
  /// The canaries come first, then the gate, and then all others.
  std::vector<ScriptJob> jobs;
  Strings names;  ///< Of all that the jobs ask, in the order in which faults are reported.
};

ScriptPlan plan_jobs(const Probes& probes, const CarriedPacks& packs);

}  // namespace kfeat
