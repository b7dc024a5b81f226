#pragma once

#include "base/process/context.hpp"
#include "import/checks/checks.hpp"

// Finds a project's checks, by having its own build tool expand them.
namespace kfeat {

/// Throws `bad_input` if the folder has no known checks, or those of several projects.
ProjectChecks read_project(const fs::path& folder, const ImportOptions& options, Context& context);

/// The macros or functions that are known without being described.
Strings known_autoconf_macros();
const Wrapper& known_cmake_function();

ProjectChecks read_autoconf_project(Project project, const ImportOptions& options,
                                    Context& context);
ProjectChecks read_cmake_project(const Project& project, const ImportOptions& options,
                                 Context& context);

/// Runs one of those tools. Its failure is the project's, and so `bad_input`.
Finished run_build_tool(const Command& command, std::string_view package, Context& context);

}  // namespace kfeat
