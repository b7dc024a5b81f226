#pragma once

#include "support/line_index.hpp"

namespace kfeat {

/// A kernel's .config.
class Kconfig {
 public:
  explicit Kconfig(std::string text = "");
  /// What the option was last assigned, with any quotes; empty if it is not set.
  std::string_view value(std::string_view option) const;

 private:
  LineIndex lines_;
};

}  // namespace kfeat
