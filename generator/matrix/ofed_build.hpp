#pragma once

#include "target/toolchain/target.hpp"

// An OFED that is given as source, configured and built for one kernel by its own scripts.
namespace kfeat {

/// The source that must be built before these options can be used: the folder that `o2ib` names, or
/// one in its packages. Nothing if there is none, or if the packages have a built tree that fits.
/// The options' apt: and dnf: names are looked up and downloaded first.
std::optional<fs::path> ofed_to_build(TargetOptions& options, Context& context);

struct OfedBuild {
  fs::path tree;        ///< The built OFED, as --with-o2ib takes it. Empty if it was refused.
  std::string refusal;  ///< Why the OFED does not support the kernel.
  Strings errors;  ///< The lines of its log that report errors, if its source does not compile.
};

/// Builds the source in a copy, with the kernel and the make variables of `target`, which must have
/// no OFED itself. Both a tree and a refusal are kept in the cache. `log` is given the output of
/// the OFED's scripts as it comes. Throws `broken` for a fault of the machine or of the kernel's
/// tree.
OfedBuild build_ofed(const fs::path& source, Target& target, Context& context,
                     const std::function<void(std::string_view)>& log);

}  // namespace kfeat
