#pragma once

#include "import/checks/checks.hpp"

namespace kfeat {

/// Something of the project that the pack does not do.
struct LeftOut {
  std::string place;
  std::string what;
  std::string reason;
  bool is_macro = false;  ///< `what` is a macro that the project may define.

  std::string line() const { return fmt::format("{}: {}: {}", place, what, reason); }
  bool operator==(const LeftOut&) const = default;
};

struct Conversion {
  Probes probes;
  Strings macros;  ///< The project's macros that the probes give.
  std::vector<LeftOut> left_out;
  Strings other_macros;  ///< Those that the project defines without asking the kernel.
  Strings notes;
  /// For a probe's name, the lines that say where its check was and what the project says of it.
  std::map<std::string, Strings> comments;
  std::vector<Passage> passages;  ///< What the project can now delete, and the checks that stay.
};

/// Turns the checks into probes, and their branches into `not`, `requires`, `all` and `any`. A
/// macro is converted in every place that defines it, or not at all.
Conversion convert_checks(ProjectChecks project);

}  // namespace kfeat
