#pragma once

#include "drift/change.hpp"
#include "drift/source/module_build.hpp"

// What differs between the two builds themselves, and not between the headers.
namespace kfeat {

/// What one side's Kbuild does with an external module.
struct KbuildTraits {
  bool reads_extra_flags = true;       ///< Linux 6.15 dropped EXTRA_CFLAGS.
  bool compiles_from_src = true;       ///< Since 6.10 it looks for a C file in $(obj), not $(src).
  bool runs_in_module_folder = false;  ///< Since 6.13; before, it ran in the kernel's.

  /// Reads them from the tree's Makefiles, since a distribution may have backported any of them.
  static KbuildTraits of(const Toolchain& toolchain);
};

/// A line of one of the module's Makefiles, or a VAR=value word for make.
struct BuildLine {
  std::string place;
  std::string text;
};

std::vector<BuildLine> read_build_lines(const fs::path& folder, const Variables& variables);
/// The changes of Kbuild between the sides on which these lines depend.
std::vector<Drift> find_kbuild_changes(const KbuildTraits& before, const KbuildTraits& after,
                                       const std::vector<BuildLine>& lines);
/// Ties an error to the changes of Kbuild that can cause it. Returns false if there is none.
bool blame_kbuild(const BuildError& error, std::vector<Drift>& changes);
/// The module's own -D, -U, -I and -include flags that a file has on the old side and not on the
/// new. Each `plain` holds the flags that every module gets on that side.
Strings lost_flags(const ModuleBuild& before, const Strings& old_plain, const ModuleBuild& after,
                   const Strings& new_plain);

}  // namespace kfeat
