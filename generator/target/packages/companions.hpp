#pragma once

#include "base/process/context.hpp"

// Distributions split a kernel's headers over several packages. These are its companions: Debian's
// -common and linux-kbuild, or the source half that SUSE calls kernel-devel.
namespace kfeat {

/// The companions in a .deb's Depends field, each with the version that it must have, if any.
std::vector<std::pair<std::string, std::string>> companions_in_depends(std::string_view depends);
/// The package, followed by those of its companions that lie in the same folder.
Strings with_companions(const fs::path& package, Context& context);
/// Whether the package holds no configured kernel, and is of the kind that others need beside them.
bool is_companion(const fs::path& package, Context& context);
/// Throws `bad_input`, naming the missing packages, unless the object tree that was unpacked from
/// `packages` into `root` is whole.
void require_companions(const fs::path& tree, const fs::path& root, const Strings& packages);

}  // namespace kfeat
