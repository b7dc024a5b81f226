#pragma once

#include "drift/change.hpp"

namespace kfeat {

/// Adds a compiler's error to the changes that explain it. False if none does.
bool blame_compile_error(const BuildError& error, std::vector<Drift>& changes);
/// The same for an import that does not link.
bool blame_link_error(const std::string& symbol, const BuildError& error,
                      std::vector<Drift>& changes);

}  // namespace kfeat
