#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>

#include "support/files.hpp"
#include "support/line_index.hpp"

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

  /// Of two lines for one symbol, the later counts.
  const Export* find(std::string_view symbol) const;
  /// Whether it lists a symbol of the kernel image, and whether it lists one of a module.
  bool lists_vmlinux() const { return lists_[0]; }
  bool lists_modules() const { return lists_[1]; }
  /// The names by which the kernel knows the modules that export these symbols.
  std::set<std::string> module_names() const;
  Strings symbols() const { return lines_.keys(); }

 private:
  std::array<bool, 2> lists_{};
  LineIndex lines_;
  mutable std::map<std::string_view, Export> found_;
};

}  // namespace kfeat
