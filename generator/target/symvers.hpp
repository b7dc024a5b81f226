#pragma once

#include <cstdint>
#include <unordered_map>

#include "support/files.hpp"

namespace kfeat {

struct Export {
  std::string_view module;  ///< "vmlinux", or a module's path without .ko
  std::string_view name_space;
  uint32_t crc = 0;  ///< 0 is unknown: the kernel has no MODVERSIONS
  bool gpl_only = false;

  /// Whether only the modules that the namespace lists may use it.
  bool reserved() const { return name_space.starts_with("module:"); }
};

/// A Module.symvers, in any of its column orders.
class Symvers {
 public:
  /// Throws `broken` for a malformed line; `file` is for that message.
  Symvers(std::string text, const std::string& file);
  Symvers(const Symvers&) = delete;
  Symvers& operator=(const Symvers&) = delete;

  const Export* find(std::string_view symbol) const;
  const std::unordered_map<std::string_view, Export>& all() const { return exports_; }

 private:
  std::string text_;
  std::unordered_map<std::string_view, Export> exports_;
};

}  // namespace kfeat
