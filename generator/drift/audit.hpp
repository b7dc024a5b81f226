#pragma once

#include "engine/report/report.hpp"

namespace kfeat {

struct UndefinedMacro {
  std::string name;
  Strings places;       ///< "file:line"
  std::string nearest;  ///< empty if none is near
};

struct Audit {
  std::vector<UndefinedMacro> undefined;
  Strings unused;
  /// Macros with one answer in all of several reports, each with that answer.
  std::vector<std::pair<std::string, std::string>> constant;
};

/// Compares the macros that a module's C files and Makefiles use with those that were probed.
Audit audit(const fs::path& source, const std::vector<Report>& reports);

}  // namespace kfeat
