#pragma once

#include "base/support/files.hpp"

namespace kfeat {

/// A copy of a project in which make can run, and from which no path leads back to the user's
/// files.
///
/// What the project's Makefiles and `#include` lines reach with `../` is copied beside it, and its
/// own absolute path in a Makefile or a script becomes the copy's. Left out are version control,
/// built modules, the outputs of matrices, and `.rpm` and `.deb` files. A prepared kernel tree
/// becomes a link.
class ProjectCopy {
 public:
  /// `root` is an empty folder. `commands` are what will run in the copy: a folder that one of them
  /// names with `..` is copied whole. The paths in `skipped` are left out.
  ProjectCopy(const fs::path& project, const fs::path& root, const std::vector<fs::path>& skipped,
              const Strings& commands);

  const fs::path& root() const { return root_; }
  /// The copy of the project's own folder.
  const fs::path& folder() const { return folder_; }
  /// The user's own file for a path in the copy.
  fs::path original(const fs::path& path) const;
  /// The text, with each absolute path of what was copied turned into that of its copy.
  std::string redirected(std::string_view text) const;

 private:
  class Copier;

  fs::path place_of(const fs::path& path) const;
  std::string redirected_path(const std::string& path) const;

  fs::path project_;
  fs::path root_;
  fs::path folder_;
  fs::path top_;  ///< The highest folder above the project that holds something copied.
};

/// Whether make reads a file of this name: Kbuild, Makefile, Makefile.inc, rules.mk and the like.
bool is_build_file(const fs::path& path);

}  // namespace kfeat
