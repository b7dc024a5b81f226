#pragma once

#include "drift/source/side.hpp"

namespace kfeat {

/// What the module's source uses, in code that both sides compile, and the new side has not or has
/// otherwise. Both sides must have read their units.
std::vector<Drift> find_changes(const Uses& uses, Side& before, Side& after, Context& context);

}  // namespace kfeat
