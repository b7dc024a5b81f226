#pragma once

#include "base/process/context.hpp"
#include "import/checks/checks.hpp"

namespace kfeat {

/// Has CMake configure the project without running any program, and collects the checks from its
/// trace.
ProjectChecks read_cmake_project(const Project& project, const ImportOptions& options,
                                 Context& context);

}  // namespace kfeat
