#pragma once

#include "engine/report/report.hpp"

namespace kfeat {

/// A HAVE_ macro that the module tests, and that neither a probe nor anything else defines.
struct UndefinedMacro {
  std::string name;
  Strings places;       ///< "file:line"
  std::string nearest;  ///< A known macro with a similar name; empty if there is none.
};

struct Audit {
  std::vector<UndefinedMacro> undefined;
  Strings unused;  ///< The probed macros that the module never mentions.
  /// Macros with one answer in all of several reports, each with that answer.
  std::vector<std::pair<std::string, std::string>> constant;
};

/// Compares the macros that a module's C files and Makefiles use with those that were probed.
Audit audit(const fs::path& source, const std::vector<Report>& reports);

}  // namespace kfeat
