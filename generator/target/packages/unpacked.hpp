#pragma once

#include "base/process/context.hpp"

namespace kfeat {

/// A folder with the files of these packages, whose absolute links and Makefile paths lead inside
/// it. It is kept in the cache under the packages' digests, and runs may share it.
fs::path unpacked(const Strings& packages, Context& context);

/// The folders at or a few levels below `root` for which `wanted` holds, without following links.
std::vector<fs::path> find_folders(const fs::path& root,
                                   const std::function<bool(const fs::path&)>& wanted,
                                   int depth = 7);

}  // namespace kfeat
