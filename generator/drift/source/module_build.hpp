#pragma once

#include "drift/change.hpp"
#include "drift/source/uses.hpp"
#include "engine/evaluate/engine.hpp"

namespace kfeat {

struct SourceOptions {
  fs::path folder;
  Strings include_dirs;
  Strings defines;
  bool use_kbuild = false;  ///< The module is built with its own Kbuild file.
  bool only_gate = false;   ///< The exit status depends on the build alone.
  bool list_all = true;     ///< The changes are wanted even in files that build.
  fs::path output;          ///< Where the project has `kfeat configure` write; empty for `folder`.
  Strings templates;        ///< Its own, each as `FILE:OUT`.

  /// The folders that hold the module's own C files and headers.
  std::vector<fs::path> folders() const;
};

/// A target with the answers that its kfeat_config.h holds.
struct LiveSide {
  Target& target;
  std::optional<Engine>& engine;  ///< Empty until the side has been asked.
  const Report& report;
  /// Starts the engines of both sides, and fills their reports. A gate that was given no pack puts
  /// this off, since a module that builds without kfeat's outputs needs neither the answers nor
  /// Kbuild's compile command.
  std::function<void()> ask;

  bool was_asked() const { return engine.has_value(); }
};

/// How one C file of the module is compiled.
struct UnitCommand {
  fs::path source;
  Toolchain toolchain;  ///< With the file's own flags, and the kernel's -Werror if it has one.
};

/// What a build of the module would do on one side.
struct ModuleBuild {
  /// By a name that is the same on both sides.
  std::map<std::string, UnitCommand> units;

  fs::path folder;  ///< The module's folder, as the user typed it.
  fs::path copy;    ///< The folder that the compiler reads: `folder` itself, or a copy of it.
  fs::path root;    ///< Every path that the compiler prints for a file of the module starts so.

  /// The user's own file for a path that the compiler printed.
  fs::path original(const fs::path& printed) const;
  /// The diagnostic of a compiler that ran in `cwd`, in terms of the user's own files.
  BuildError error_for(const Diagnostic& diagnostic, const fs::path& cwd, const Uses& uses) const;
};

/// Every C file in the folder that no other includes, with the -I and -D of `options`.
ModuleBuild build_from_folder(const SourceOptions& options, const Uses& uses, const LiveSide& side,
                              Context& context);
/// The line of a diagnostic; 0 if it has none.
uint32_t line_of(const Diagnostic& diagnostic);

}  // namespace kfeat
