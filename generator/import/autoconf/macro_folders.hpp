#pragma once

#include "import/checks/checks.hpp"

namespace kfeat {

/// The folders in which aclocal is to look for the project's macros, with those that the project
/// names first. A folder with other copies of those macros is taken out of `project`, with a note.
/// Throws `bad_input` if there are two copies, and the project names neither.
Strings choose_macro_folders(Project& project, Strings& notes);

}  // namespace kfeat
