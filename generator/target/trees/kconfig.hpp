#pragma once

#include "base/support/files.hpp"
#include "base/support/line_index.hpp"

namespace kfeat {

/// A kernel's configuration, from text in the form of .config.
class Kconfig {
 public:
  explicit Kconfig(std::string text = "");
  /// What the option was last assigned, with any quotes; empty if it is not set.
  std::string_view value(std::string_view option) const;
  Strings options() const { return lines_.keys(); }

 private:
  LineIndex lines_;
};

/// Where Kbuild reads the configuration of an object tree. It never reads .config for a module.
fs::path kconfig_file(const fs::path& objects);
/// Reads that file. Throws `broken` unless it is whole, and sets the same options as autoconf.h,
/// where the compiler finds them.
Kconfig read_kconfig(const fs::path& objects);

}  // namespace kfeat
