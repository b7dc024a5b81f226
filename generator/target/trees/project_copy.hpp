#pragma once

#include "base/support/files.hpp"

namespace kfeat {

/// Copies a project so that make can run in it. Kernel trees, OFEDs and packages become links.
/// What is in `skipped`, version control, other matrices' outputs and built modules are left out.
void copy_project(const fs::path& from, const fs::path& to, const std::vector<fs::path>& skipped);

}  // namespace kfeat
