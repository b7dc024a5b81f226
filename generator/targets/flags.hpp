#pragma once

#include "support/text.hpp"

namespace kfeat {

/// Patterns, in make's `%` form, of the flags that both engines take out of the kernel's command:
/// those that turn warnings into errors or silence them, change how diagnostics look or when the
/// compiler stops, or change what kind of file comes out, the list of headers read included.
const Strings& unwanted_flag_patterns();
Strings without_unwanted_flags(const Strings& flags);
/// Without each `-include FILE`.
Strings without_forced_includes(const Strings& flags);

}  // namespace kfeat
