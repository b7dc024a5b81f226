#pragma once

#include "verify/taint.hpp"

namespace kfeat {

/// Checks that the module's name and exports are still free when it is loaded, which is after the
/// kernel and all the modules that it needs.
void check_conflicts(const ModuleFile& module, Providers& providers, Taints& taints,
                     Verification& found);

}  // namespace kfeat
