#pragma once

#include "drift/change.hpp"
#include "drift/source/real_build.hpp"

namespace kfeat {

/// Why the build failed, in terms of the user's own files. There is at least one error if it did.
std::vector<BuildError> errors_of(const RealBuild& side, const TargetInfo& target,
                                  const Uses& uses);

/// Builds the module on both sides with its own Kbuild file. The verdict is make's; kfeat's own
/// analysis only explains a failure, and lists the harmless changes if `options` ask for those.
SourceDrift check_by_building(const SourceOptions& options, const LiveSide& before,
                              const LiveSide& after, Context& context);

}  // namespace kfeat
