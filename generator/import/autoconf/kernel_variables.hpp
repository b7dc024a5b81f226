#pragma once

#include <set>

#include "base/support/text.hpp"

namespace kfeat {

/// Tells a shell condition that looks at the kernel from one about the host or an option. A macro
/// under the first sort is a kernel check, and must be listed if it is not converted.
class KernelVariables {
 public:
  /// Whether the shell text looks at the kernel's tree, or at something that was learnt from it.
  bool is_about_kernel(std::string_view text) const;
  /// Takes note of a command, which sets the variables `assigned` and `$?`.
  void note(const Strings& command, const Strings& assigned, bool under_kernel_condition);
  /// Adds what was learnt on another way to this point.
  void merge(const KernelVariables& other);

 private:
  std::set<std::string> learnt_;
};

}  // namespace kfeat
