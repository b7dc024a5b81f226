#pragma once

#include "drift/change.hpp"
#include "drift/source/module_build.hpp"

namespace kfeat {

/// What has changed under the module's source, and whether it still builds on the new side.
SourceDrift check_source(const SourceOptions& options, const LiveSide& before,
                         const LiveSide& after, Context& context);

}  // namespace kfeat
