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

  /// Whether results alone lead there.
  bool is_certain() const { return undecided.empty() && false_condition.empty(); }
};

/// A check's source, and the conditions under which the script writes it.
struct WrittenSource {
  Check check;
  Guard guard;
  bool cached = false;  ///< Whether an earlier result of that name would be used in its place.
};

/// A script may write several sources under one name, and a result belongs to the last one written.
/// If it is not certain which one that is, the check gets an obstacle.
Check source_for_result(const std::vector<WrittenSource>& sources, const Guard& reader);

/// A check on whose result it depends which of the sources was written last, if the reader's
/// branch leaves one open.
std::optional<size_t> check_between_sources(const std::vector<WrittenSource>& sources,
                                            const Guard& reader);

/// Gives a cached source the question of the first one of its name, which configure answers it by.
void use_cached_source(const std::vector<WrittenSource>& sources, WrittenSource& source);

}  // namespace kfeat
