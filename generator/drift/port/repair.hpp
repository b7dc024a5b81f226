#pragma once

#include "drift/port/workbench.hpp"

namespace kfeat {

/// The tests to turn round so that the driver has as few errors on this target as the search can
/// find. It turns all the tests of a version at once where it can, so it may turn more than needed.
TestSet find_repair(Workbench& bench, Workbenches& all, const VersionTests& tests,
                    Context& context);

}  // namespace kfeat
