#pragma once

#include "drift/port/workbench.hpp"

namespace kfeat {

/// The tests that may not fall back to their older branch on this target. Where an older kernel
/// takes the newer branch, its code has not come too early. If it fails, it has gone out of date,
/// and falling back to what is older still, or to nothing, would only hide that. Falling back to
/// nothing needs the proof that a kernel which is at least as new builds the newer branch.
TestSet tests_that_must_stay(const Workbench& bench, Workbenches& all, const VersionTests& tests);

/// The tests to turn round so that the driver has as few errors on this target as the search can
/// find. It turns all the tests of a version at once where it can, so it may turn more than needed.
TestSet find_repair(Workbench& bench, const VersionTests& tests, Context& context);

}  // namespace kfeat
