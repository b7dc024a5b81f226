#pragma once

#include "import/checks/checks.hpp"

namespace kfeat {

/// The conditions under which the script gets to a command.
struct Guard {
  Branch branch;                ///< The results of checks that lead there.
  std::string undecided;        ///< The innermost shell condition that only a run would decide.
  std::string false_condition;  ///< The first condition that the known variables make false.
  bool about_kernel = false;  ///< Whether a condition looks at the kernel, or at a check's result.
  std::string output;  ///< The file into which an enclosing command sends the standard output.
};

/// A check's source, and the conditions under which the script writes it.
struct WrittenSource {
  Check check;
  Guard guard;
};

/// A script may write several sources under one name, and a result belongs to the last one written.
/// If it is not certain which one that is, the check gets an obstacle.
Check source_for_result(const std::vector<WrittenSource>& sources, const Guard& reader);

}  // namespace kfeat
