#pragma once

#include "drift/port/replacements.hpp"

namespace kfeat {

/// What stands in the place of the test's text. It is fit to be a whole condition.
std::string new_condition(const VersionTest& test, const Replacement& replacement,
                          const std::string& prefix);

/// The new content of each file that has a converted test, by the file's path. Every other byte,
/// line ends included, stays as it is.
Variables converted_files(const std::vector<Replacement>& replacements, const VersionTests& tests,
                          const fs::path& folder, const std::string& prefix);

/// The difference from the files on disk, for `patch -p1` and `git apply` in `folder`.
std::string patch_text(const Variables& files, const fs::path& folder, Context& context);

}  // namespace kfeat
