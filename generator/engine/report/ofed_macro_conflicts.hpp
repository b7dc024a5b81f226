#pragma once

#include "base/support/console.hpp"
#include "engine/report/report.hpp"
#include "target/trees/ofed.hpp"

namespace kfeat {

/// Compares the report's macros with those that the OFED's compat/config.h decides. A shared name
/// is a notice, and `bad_input` where the two disagree: the OFED's headers would change meaning.
void check_ofed_macro_conflicts(const Report& report, const Ofed& ofed, Console& console);

}  // namespace kfeat
