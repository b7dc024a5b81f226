#pragma once

#include "porting/side.hpp"

namespace kfeat {

/// A symbol that an object of the module needs, and that modpost would not let it have.
struct UnmetImport {
  std::string symbol;
  BuildError error;      ///< It names the C file, and no line.
  bool unknown = false;  ///< The target exports no symbol of this name at all.
};

/// Checks the imports of the side's compiled units against what the target and the module's other
/// objects provide.
std::vector<UnmetImport> find_unmet_imports(Side& side);

}  // namespace kfeat
