#pragma once

#include "base/process/context.hpp"

namespace kfeat {

/// Runs a tool such as autom4te or cmake on the project. If the tool fails, the project is at
/// fault, so that is `bad_input`. `package` is what to install if the tool is missing.
Finished run_build_tool(Command command, std::string_view package, Context& context);

}  // namespace kfeat
