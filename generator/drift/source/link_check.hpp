#pragma once

#include "drift/source/side.hpp"

namespace kfeat {

/// A symbol that an object of the module needs, and that modpost would not let it have.
struct UnmetImport {
  std::string symbol;
  BuildError error;      ///< It names the source file, and no line.
  bool unknown = false;  ///< The target exports no symbol of this name at all.
};

/// Checks the imports of each of the side's modules against what the target and the other modules
/// export.
std::vector<UnmetImport> find_unmet_imports(Side& side);

}  // namespace kfeat
