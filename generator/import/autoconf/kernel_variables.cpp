#include "import/autoconf/kernel_variables.hpp"

#include "import/autoconf/shell_values.hpp"

namespace kfeat {
namespace {

bool is_named_after_kernel(const std::string& variable) {
  // Lustre keeps the results of its checks in lb_cv_*. OpenZFS reads ZFS_META_* from its own file.
  return variable.starts_with("lb_cv_") ||
         (!variable.starts_with("enable_") && !variable.starts_with("ZFS_META_") &&
          contains_any("_" + lower_case(variable),
                       {"_linux", "_kern", "_ksrc", "_kdir", "_kobj", "_kbuild", "_kver"}));
}

// Autoconf uses these again and again, each time for something else.
bool is_autoconf_temporary(const std::string& variable) {
  return variable == "withval" || variable == "enableval" ||
         ((variable.starts_with("ac_") || variable.starts_with("as_")) &&
          !contains(variable, "_cv_"));
}

}  // namespace

bool KernelVariables::is_about_kernel(std::string_view text) const {
  if (contains_any(text, {"/include/linux/", "/lib/modules/", "Module.symvers"}) ||
      (contains_any(text, {"grep", "GREP"}) && contains(text, "/include")) ||
      (contains(text, "$?") && learnt_.contains("?")))
    return true;
  return std::ranges::any_of(shell_variables_in(text), [&](const std::string& name) {
    return learnt_.contains(name) || is_named_after_kernel(name);
  });
}

void KernelVariables::note(const Strings& command, const Strings& assigned,
                           bool under_kernel_condition) {
  const bool looks = is_about_kernel(join(command, " "));
  // Only a plain assignment and the head of a loop surely replace a value.
  const bool replaces = (command.size() == 1 && !contains(command[0], "+=")) ||
                        (!command.empty() && command[0] == "for");
  for (const auto& name : assigned) {
    if (replaces || is_autoconf_temporary(name)) learnt_.erase(name);
    if (looks || (under_kernel_condition && !is_autoconf_temporary(name))) learnt_.insert(name);
  }
  learnt_.erase("?");
  if (looks) learnt_.insert("?");
}

void KernelVariables::merge(const KernelVariables& other) {
  learnt_.insert(other.learnt_.begin(), other.learnt_.end());
}

}  // namespace kfeat
