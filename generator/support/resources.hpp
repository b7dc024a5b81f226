#pragma once

#include <span>
#include <string_view>

namespace kfeat {

struct Resource {
  std::string_view path;  ///< relative to the top of the source tree
  std::string_view content;
};

/// The packs, templates and scripts that are compiled into the binary, sorted by path.
std::span<const Resource> resources();
/// The content of one that is known to exist.
std::string_view resource(std::string_view path);

}  // namespace kfeat
