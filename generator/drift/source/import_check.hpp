#pragma once

#include "drift/source/side.hpp"

// For a folder that has no Kbuild file, and so cannot be linked. Its C files count as one module.
namespace kfeat {

/// A symbol that an object needs, and that the target would not give it.
struct UnmetImport {
  std::string symbol;
  BuildError error;      ///< It names the source file, and no line.
  bool unknown = false;  ///< The target exports no symbol of this name at all.
};

/// Holds the imports of the side's objects to its Module.symvers.
std::vector<UnmetImport> find_unmet_imports(Side& side);
/// What a module must say to import the namespace on this target.
std::string namespace_import(std::string_view name_space, const TargetInfo& target);

}  // namespace kfeat
