#pragma once

#include "target/toolchain/toolchain.hpp"

// Asks a compiler what it is, and finds out what its answers depend on.
namespace kfeat {

/// Fills in all of the toolchain but its command, and adds what that depends on to `inputs`: every
/// program that the compiler's driver runs, every file that a flag names, and where each include
/// folder leads.
void inspect_compiler(Toolchain& toolchain, Inputs& inputs, Context& context);
/// The toolchain for probes with these keys, made from the target's own.
Toolchain vary_toolchain(const Toolchain& base, const Strings& pack_flags, bool werror,
                         bool adds_werror, Context& context);
/// The toolchain that is cached under `key`, if its compiler still reports the same version; or
/// else the one that `make` gives. `banner` is that version, if this run has already asked for it.
Toolchain cached_toolchain(const Strings& key, Context& context,
                           const std::function<Toolchain(Inputs&)>& make,
                           const std::string& banner = "");

}  // namespace kfeat
