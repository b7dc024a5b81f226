#pragma once

#include "base/process/context.hpp"
#include "target/trees/kernel.hpp"
#include "target/trees/ofed.hpp"

// An errata kernel is an update within one minor release of a distribution. An OFED's rpms are
// built once, for the minor release's first kernel, and `weak-modules` links their modules into
// each later one. Their headers stay under the release that they were built for.
namespace kfeat {

/// The RDMA core module that modprobe would load, where that was built for another kernel.
struct LinkedStack {
  std::string built_for;
  fs::path module;
};

/// Looks at the kernel's modules under `root`, which is as --modules-root takes it.
std::optional<LinkedStack> find_linked_stack(const Kernel& kernel, const fs::path& root,
                                             Context& context);
/// Why the OFED's modules will not load on this kernel, by their imports' CRCs; empty if they will,
/// or if none of them is at hand.
std::string crc_conflict(const Ofed& ofed, const Kernel& kernel, const fs::path& root,
                         Context& context);

}  // namespace kfeat
