#pragma once

#include "drift/source/build_changes.hpp"
#include "target/trees/project_copy.hpp"

namespace kfeat {

/// Throws `broken` if the tree's modpost or objtool cannot run on this machine.
void require_usable_tools(Target& target);

/// The first of a build's errors that shows a header of the tree to be missing or cut short; empty
/// if none does. Relative paths start at `cwd`.
std::string tree_damage_in(std::string_view errors, const fs::path& cwd,
                           const Toolchain& toolchain);

/// `make -k modules` for one side, in a copy of the module's folder. Its status is the verdict.
class RealBuild {
 public:
  /// Makes the copy, gives it the side's answers, and queues make on the context's runner. Throws
  /// `broken` for a tree that could pass or fail a module for reasons of its own. `changed` has
  /// new content for some of the module's files, by their paths.
  RealBuild(const SourceOptions& options, const LiveSide& side, Context& context,
            const Variables& changed = {});
  RealBuild(const RealBuild&) = delete;
  RealBuild& operator=(const RealBuild&) = delete;

  /// Reads what make has left, once the runner has waited for it and, if it failed, the side has
  /// been asked. Throws `broken` if it failed for a fault of the machine.
  void finish();
  /// Throws `broken` if the failure is the tree's: a header of its own is missing or cut short, or
  /// it cannot build an empty module either.
  void require_sound_tree();

  /// Changes the copy of a file that lies in the module's folder.
  void replace_file(const fs::path& path, std::string_view content) const;

  bool passed() const { return made_.ok(); }
  const std::string& errors() const { return made_.err; }
  /// The text of one of make's messages, with the user's own paths.
  std::string with_own_paths(std::string_view text) const;

  Target& target;
  ModuleBuild build;    ///< The C files that make has tried to compile, by their objects' names.
  Strings modules;      ///< The modules that it has built, named from the module's folder.
  fs::path cwd;         ///< Where the compiler ran.
  Strings plain_flags;  ///< What Kbuild gives the compiler for every module.
  KbuildTraits traits;

 private:
  void place_outputs(const SourceOptions& options, const Report& report);
  Command make_command(const fs::path& folder) const;

  const LiveSide& side_;
  Context& context_;
  ProjectCopy copy_;
  Strings added_flags_;  ///< The user's -I and -D.
  Finished made_;
};

}  // namespace kfeat
