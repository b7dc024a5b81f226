#pragma once

#include "base/support/files.hpp"

namespace kfeat {

/// A file system that holds a kernel's modules. It may be an image or a mounted disk, so its links
/// are followed as they would be on the machine that boots it, and never lead outside.
class ModulesRoot {
 public:
  /// `folder` is a file system's root, its lib/modules, or the release's folder there. Throws
  /// `bad_input` if it is no folder.
  ModulesRoot(const fs::path& folder, const std::string& release);

  /// The release's folder, or the folder that was given if there is none.
  const fs::path& release_folder() const { return release_folder_; }
  /// The real place of an entry of lib/modules, such as "kabi-current/list".
  fs::path in_modules(const fs::path& name) const;
  /// The real place of a file that libkmod has read from depmod's index.
  fs::path resolve_indexed(const fs::path& path) const;

 private:
  /// Follows `path` from the folder `at`, which holds no links itself.
  fs::path follow(fs::path at, const fs::path& path, int& links) const;
  fs::path follow(const fs::path& at, const fs::path& path) const;

  fs::path top_;               ///< Absolute links start here.
  bool only_modules_ = false;  ///< True if `top_` is a copy of lib/modules under another name.
  fs::path modules_;
  fs::path release_folder_;
};

}  // namespace kfeat
