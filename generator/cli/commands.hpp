#pragma once

#include "cli/parser.hpp"

// Each command declares its options, has them parsed, and does its work.
namespace kfeat {

Exit run_configure(Parser& parser, Console& console);
Exit run_list(Parser& parser, Console& console);
Exit run_targets(Parser& parser, Console& console);
Exit run_explain(Parser& parser, Console& console);
Exit run_diff(Parser& parser, Console& console);
Exit run_port(Parser& parser, Console& console);
Exit run_audit(Parser& parser, Console& console);
Exit run_verify(Parser& parser, Console& console);
Exit run_matrix(Parser& parser, Console& console);
Exit run_cell(Parser& parser, Console& console);
Exit run_merge(Parser& parser, Console& console);
Exit run_history(Parser& parser, Console& console);
Exit run_import(Parser& parser, Console& console);
Exit run_export(Parser& parser, Console& console);

}  // namespace kfeat
