#pragma once

#include "base/process/context.hpp"

namespace kfeat {

/// The folder that the cache keeps under `key`. If there is none, `fill` is given an empty one,
/// while other processes that want it wait; nothing is kept if it throws or is killed. Without a
/// cache, the folder is temporary, and a notice says that `what` happens for this run only.
fs::path stored_folder(Strings key, std::string_view what,
                       const std::function<void(const fs::path&)>& fill, Context& context);

/// A folder with the files of these packages, whose absolute links and Makefile paths lead inside
/// it. It is kept in the cache under the packages' digests, and runs may share it.
fs::path unpacked(const Strings& packages, Context& context);

/// The folders at or a few levels below `root` for which `wanted` holds, without following links.
std::vector<fs::path> find_folders(const fs::path& root,
                                   const std::function<bool(const fs::path&)>& wanted,
                                   int depth = 7);

}  // namespace kfeat
