#pragma once

#include "target/toolchain/toolchain.hpp"

namespace kfeat {

/// Without tracking, gcc places an error inside a macro where the macro is used.
constexpr const char* kNoMacroTracking = "-ftrack-macro-expansion=0";

/// Patterns, in make's `%` form, of the flags that both engines take out of the kernel's command:
/// those that turn warnings into errors or silence them, change how diagnostics look or when the
/// compiler stops, or change what kind of file comes out, the list of headers read included.
/// With `keep_promoting`, those that turn warnings into errors stay.
Strings unwanted_flag_patterns(bool keep_promoting);
Strings without_unwanted_flags(const Strings& flags, bool keep_promoting = false);
/// What a probe's keys add to the target's flags: -Werror for `werror`, and then its `cflags`.
Strings added_flags(const Toolchain& toolchain);
/// The target's flags without the unwanted ones, and then the added ones.
Strings compile_flags(const Toolchain& toolchain);
/// Without each `-include FILE`.
Strings without_forced_includes(const Strings& flags);
/// The flags that make the compiler report every error, each on one line and where it arose.
Strings diagnostic_flags(const Toolchain& toolchain);

}  // namespace kfeat
