#include "support/resources.hpp"

#include "support/error.hpp"

namespace kfeat {

std::string_view resource(std::string_view path) {
  for (const auto& entry : resources()) {
    if (entry.path == path) return entry.content;
  }
  throw broken("this build of kfeat lacks {}", path);
}

}  // namespace kfeat
