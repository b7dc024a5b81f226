#pragma once

#include "base/support/files.hpp"

namespace kfeat {

/// Copies a module's folder to a place below the empty `root`, where make can run without writing
/// into the user's folders, and gives that place. `../` leads from there to the same files as from
/// the original. `scratch` is left out if the folder holds it.
fs::path copy_module(const fs::path& folder, const fs::path& root, const fs::path& scratch);

}  // namespace kfeat
