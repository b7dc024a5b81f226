#pragma once

#include "matrix/history/history.hpp"

namespace kfeat {

/// What `kfeat history` was given.
struct HistoryRequest {
  Strings targets;     ///< Folders, releases, packages, globs, saved reports and labels, as typed.
  Strings names;       ///< Probes and C names; none for every probe.
  std::string prefix;  ///< A name may be a probe's macro with this prefix.
  /// The settings of every cell. Its `prepare` command is used only for labels.
  CellSpec settings;
  /// Without packs of the user's choice, all the probes of saved reports are wanted too.
  bool packs_given = false;
};

/// The targets that the typed words stand for, the oldest first. Each has `settings`, but for what
/// a matrix file says of it.
std::vector<HistoryTarget> find_targets(const Strings& typed, const CellSpec& settings,
                                        Context& context);

/// The targets in version order, none of them asked yet, and the topics. No package is unpacked
/// and no tree prepared. Throws `bad_input` for a target or a name that cannot be one.
History plan_history(const HistoryRequest& request, Context& context);

}  // namespace kfeat
