#pragma once

#include "import/checks/conversion.hpp"

namespace kfeat {

using Actions = std::vector<const Action*>;

/// Sorts out which of a project's macros and checks can be converted exactly.
class Survey {
 public:
  /// Completes each check's `sees` and `obstacle`. The project must outlive the survey.
  explicit Survey(ProjectChecks& project);

  /// False for a macro that the project defines without any check of the kernel.
  bool is_about_kernel(const std::string& macro) const;
  /// Why a pack cannot do this, or ask the checks that lead to it; empty if it can.
  std::string obstacle(const Action& action) const;
  /// The first definition that keeps the macro from being converted, and why.
  std::optional<LeftOut> obstacle(const std::string& macro) const;

  std::map<std::string, Actions> defines;  ///< The places that define each macro, in order.

 private:
  void find_seen_macros(Check& check) const;

  const ProjectChecks& project_;
};

}  // namespace kfeat
