#pragma once

#include "base/support/console.hpp"
#include "engine/report/report.hpp"
#include "target/trees/ofed.hpp"

namespace kfeat {

/// Compares the report's macros with those that the OFED's compat/config.h decides. A shared name
/// is a notice. Where the two disagree and the OFED's headers read the macro, they would change
/// meaning, which is `bad_input`. If they do not read it, the report gets the last word.
void check_ofed_macro_conflicts(Report& report, const Ofed& ofed, Console& console);

}  // namespace kfeat
