#pragma once

#include "cli/parser.hpp"

namespace kfeat {

SubcommandEntry configure_command();
SubcommandEntry list_command();
SubcommandEntry targets_command();
SubcommandEntry explain_command();
SubcommandEntry diff_command();
SubcommandEntry audit_command();
SubcommandEntry verify_command();
SubcommandEntry matrix_command();
SubcommandEntry cell_command();
SubcommandEntry merge_command();

}  // namespace kfeat
