#pragma once

#include "import/autoconf/mark_places.hpp"
#include "import/autoconf/shell_script.hpp"

// The ways besides AC_DEFINE by which a macro gets into a project's header.
namespace kfeat {

/// The macros whose definitions a simple command prints into `output`, unless that is a test's
/// file. Text for confdefs.h that cannot be seen is given as the command in backquotes.
Strings macros_printed(const ShellCommand& command, const std::string& output);

/// Adds the macros of AH_TOP, AH_BOTTOM and AH_VERBATIM, and those that AH_TEMPLATE announces and
/// nothing is seen to define. Call it after all other actions are known.
void add_template_macros(const MarkedScript& marked, const MarkPlaces& places,
                         std::vector<Action>& actions);

}  // namespace kfeat
