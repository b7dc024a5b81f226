#pragma once

#include "base/support/console.hpp"
#include "engine/probe/probe.hpp"

namespace kfeat {

/// What --used-by looks at.
struct ProbeUsers {
  Strings folders;
  /// The user's templates, which name a probe without the prefix.
  std::vector<fs::path> templates;
  std::string prefix;
  bool any_prefix = false;  ///< True if the prefix is chosen later, when the script is run.
};

/// The probes whose macros the folders name, the required ones, the RDMA stack's gate, and what all
/// those need, in the given order. With no folders, all of them. A probe that is left out reads as
/// a "no", so one is kept in case of doubt.
Probes used_probes(Probes probes, const ProbeUsers& users, Console& console);

}  // namespace kfeat
