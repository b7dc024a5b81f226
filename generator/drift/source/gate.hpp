#pragma once

#include "drift/change.hpp"
#include "drift/source/module_build.hpp"

namespace kfeat {

/// Builds the module on both sides with its own Kbuild file. The verdict is make's; kfeat's own
/// analysis only explains a failure, and lists the harmless changes if `options` ask for those.
SourceDrift check_by_building(const SourceOptions& options, const LiveSide& before,
                              const LiveSide& after, Context& context);

}  // namespace kfeat
