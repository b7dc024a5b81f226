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
  /// Records a command. The variables `assigned` and `$?` then hold facts about the kernel if the
  /// command looks at it, and the former also if it runs under a condition that does.
  void note(const Strings& command, const Strings& assigned, bool under_kernel_condition);
  /// Adds the variables that another branch of the script has set from the kernel.
  void merge(const KernelVariables& other);

 private:
  /// The variables that hold facts about the kernel. "?" is `$?`, and "." stands for the options
  /// that come of reading a file of the kernel's as a script.
  std::set<std::string> from_kernel_;
};

}  // namespace kfeat
