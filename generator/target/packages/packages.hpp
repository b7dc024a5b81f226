#pragma once

#include "base/process/context.hpp"

// Kernel and OFED trees straight from their packages, unpacked into the cache.
namespace kfeat {

/// The packages in a --with-linux or --with-o2ib value, which commas may join; none if it is
/// something else.
Strings packages_in(const std::string& value);

/// The object tree in a set of packages. Throws `bad_input`, naming it, if a companion is missing.
fs::path kernel_from_packages(const Strings& packages, Context& context);
/// The OFED tree in them; of several, the one for `release`.
fs::path ofed_from_packages(const Strings& packages, const std::string& release, Context& context);
/// The kernel release in a set of packages, without unpacking them; empty if they hold no kernel.
std::string release_in_packages(const Strings& packages, Context& context);

}  // namespace kfeat
