#pragma once

#include "base/process/context.hpp"
#include "import/checks/checks.hpp"

// Finds a project's checks, by having its own build tool expand them.
namespace kfeat {

/// Throws `bad_input` if the folder has no known checks, or those of several projects.
ProjectChecks read_project(const fs::path& folder, const ImportOptions& options, Context& context);

}  // namespace kfeat
