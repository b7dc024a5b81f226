#pragma once

#include "base/process/context.hpp"
#include "import/checks/checks.hpp"

namespace kfeat {

/// The m4 macros that need no `--wrapper`, because a file in import/projects/ defines them.
Strings known_autoconf_macros();

/// Has Autoconf expand the project into a script with marks, and collects the checks from that.
ProjectChecks read_autoconf_project(Project project, const ImportOptions& options,
                                    Context& context);

}  // namespace kfeat
