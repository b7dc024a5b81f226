#pragma once

#include "matrix/plan.hpp"

namespace kfeat {

/// Runs the cell's `prepare` command, and gives the kernel that it made, as --with-linux takes it.
/// The tree is in the context's temporary folder. Throws `broken` if the command fails.
std::string prepare_tree(const CellSpec& spec, Context& context);

}  // namespace kfeat
