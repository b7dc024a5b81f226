#pragma once

#include <span>

#include "base/support/error.hpp"

namespace kfeat {

struct Resource {
  std::string_view path;  ///< relative to the top of the source tree
  std::string_view content;
};

/// The packs, templates and scripts that are compiled into the binary, sorted by path.
std::span<const Resource> resources();
/// The content of one that is known to exist.
inline std::string_view resource(std::string_view path) {
  for (const auto& entry : resources()) {
    if (entry.path == path) return entry.content;
  }
  throw broken("this build of kfeat lacks {}", path);
}

}  // namespace kfeat
