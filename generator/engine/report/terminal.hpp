#pragma once

#include "base/support/console.hpp"
#include "engine/report/report.hpp"

namespace kfeat {

Colour colour_of(Answer answer);
/// The kernel, the RDMA stack and the compiler, one to a line.
void print_target(const TargetInfo& target, Console& console);
/// The target, one aligned line a probe, and a summary.
void print_answers(const Report& report, Console& console);
/// Rows in aligned columns.
void print_table(const std::vector<Strings>& rows, Console& console);

}  // namespace kfeat
