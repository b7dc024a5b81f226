#pragma once

#include "import/autoconf/mark_places.hpp"

namespace kfeat {

/// Follows a marked configure script from top to bottom, and collects its checks and what each
/// branch does. Whatever depends on a shell condition that the variables do not decide gets that
/// condition as its obstacle.
ProjectChecks follow_configure(const MarkedScript& marked, MarkPlaces places,
                               const ImportOptions& options, const fs::path& root = {});

}  // namespace kfeat
