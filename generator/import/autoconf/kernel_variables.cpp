#include "import/autoconf/kernel_variables.hpp"

#include "import/autoconf/shell_values.hpp"
#include "import/checks/known_projects.hpp"

namespace kfeat {
namespace {

bool is_named_after_kernel(const std::string& variable) {
  const auto is_prefix = [&](const std::string& prefix) { return variable.starts_with(prefix); };
  return std::ranges::any_of(known_projects().kernel_variables, is_prefix) ||
         (!is_prefix("enable_") &&
          std::ranges::none_of(known_projects().other_variables, is_prefix) &&
          contains_any("_" + lower_case(variable),
                       {"_linux", "_kern", "_ksrc", "_kdir", "_kobj", "_kbuild", "_kver"}));
}

// Autoconf uses these again and again, each time for something else.
bool is_autoconf_temporary(const std::string& variable) {
  return variable == "withval" || variable == "enableval" ||
         ((variable.starts_with("ac_") || variable.starts_with("as_")) &&
          !contains(variable, "_cv_"));
}

bool names_kernel_header(std::string_view text) {
  static const Strings kFolders =
      words("linux/ rdma/ net/ scsi/ drm/ crypto/ trace/ uapi/ generated/ config/ asm/ asm-");
  return contains(text, "/include/") && std::ranges::any_of(kFolders, [&](const auto& folder) {
           return contains(text, "/include/" + folder);
         });
}

}  // namespace

bool KernelVariables::is_about_kernel(std::string_view text) const {
  // confdefs.h holds the answers so far.
  if (names_kernel_header(text) ||
      contains_any(text, {"/lib/modules/", "Module.symvers", "/.config", " M=", " SUBDIRS="}) ||
      (contains(text, "confdefs.h") &&
       contains_any(lower_case(std::string(text)), {"grep", "sed ", "awk "})) ||
      (contains_any(text, {"grep", "GREP"}) && contains(text, "/include")) ||
      (contains(text, "$?") && from_kernel_.contains("?")))
    return true;
  return std::ranges::any_of(shell_variables_in(text), [&](const std::string& name) {
    return from_kernel_.contains(name) || is_named_after_kernel(name) ||
           (name.starts_with("CONFIG_") && from_kernel_.contains("."));
  });
}

void KernelVariables::note(const Strings& command, const Strings& assigned,
                           bool under_kernel_condition) {
  const bool looks_at_kernel = is_about_kernel(join(command, " "));
  // Only a plain assignment and the head of a loop surely replace a value.
  const bool replaces = (command.size() == 1 && !contains(command[0], "+=")) ||
                        (!command.empty() && command[0] == "for");
  for (const auto& name : assigned) {
    if (replaces || is_autoconf_temporary(name)) from_kernel_.erase(name);
    if (looks_at_kernel || (under_kernel_condition && !is_autoconf_temporary(name)))
      from_kernel_.insert(name);
  }
  if (looks_at_kernel && reads_project_script(command)) from_kernel_.insert(".");
  from_kernel_.erase("?");
  if (looks_at_kernel) from_kernel_.insert("?");
}

void KernelVariables::merge(const KernelVariables& other) {
  from_kernel_.insert(other.from_kernel_.begin(), other.from_kernel_.end());
}

}  // namespace kfeat
