#pragma once

#include <string_view>

namespace kfeat {

/// Whether preprocessed text may end with a pragma still in force, such as `pack(1)`. A pragma that
/// is not known to be harmless, or undone, counts as one.
bool leaves_pragma_in_force(std::string_view text);

}  // namespace kfeat
