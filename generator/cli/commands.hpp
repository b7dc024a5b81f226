#pragma once

#include "cli/parser.hpp"

namespace kfeat {

SubcommandEntry configure_command();
SubcommandEntry list_command();
SubcommandEntry targets_command();
SubcommandEntry verify_command();

}  // namespace kfeat
