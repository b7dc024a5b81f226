#pragma once

#include <map>

#include "engine/probe/probe.hpp"

namespace kfeat {

/// The probes written out as packs again, with every file that they read. The exported script gives
/// these to an installed kfeat, and finds the probes' local headers among them.
struct CarriedPacks {
  explicit CarriedPacks(const Probes& probes);
  /// Unpacks them in `scratch`, and throws unless they load as the same probes in the same order.
  void check(const Probes& probes, const fs::path& scratch) const;

  std::map<fs::path, std::string> files;
  Strings packs;                         ///< The TOML files among them, in order.
  std::map<fs::path, fs::path> folders;  ///< Where the copy of each probe's `folder` is.
};

}  // namespace kfeat
