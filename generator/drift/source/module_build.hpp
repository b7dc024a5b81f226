#pragma once

#include "drift/source/uses.hpp"
#include "engine/evaluate/engine.hpp"

namespace kfeat {

struct SourceOptions {
  fs::path folder;
  Strings include_dirs;
  Strings defines;
  bool use_kbuild = false;  ///< The module's Kbuild file gives the C files and their flags.
};

/// A target with the answers that its kfeat_config.h holds.
struct LiveSide {
  Engine& engine;
  const Report& report;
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
  /// Module.symvers files of other out-of-tree modules, from KBUILD_EXTRA_SYMBOLS.
  Strings extra_symvers;
  /// The objects of each module. One that names no unit is a file in `copy`: an assembled or a
  /// shipped one. Without a Kbuild file, all units count as one module.
  std::map<std::string, Strings> modules;
  /// Whether the build fails on an import that comes from no known place.
  bool names_every_provider = false;
  /// What make said, if the module's Kbuild file itself failed.
  std::string failure;

  fs::path folder;  ///< The module's folder, as the user typed it.
  fs::path copy;    ///< The folder that the compiler reads: `folder` itself, or a copy of it.
  fs::path root;    ///< Every path that the compiler prints for a file of the module starts so.

  /// The user's own file for a path that the compiler printed.
  fs::path original(const fs::path& printed) const;
};

/// Every C file in the folder that no other includes, with the -I and -D of `options`.
ModuleBuild build_from_folder(const SourceOptions& options, const Uses& uses, const LiveSide& side,
                              Context& context);
/// Has Kbuild read the module's own Kbuild file, in a copy of the folder.
ModuleBuild build_from_kbuild(const fs::path& folder, const LiveSide& side, Context& context);

}  // namespace kfeat
