#pragma once

#include <set>

#include "import/cmake_calls.hpp"

namespace kfeat {

/// The variables whose value in the trace need not be the one in a real build: those that come
/// from a program or a search, are set under a condition, or are made from such ones.
class UnsureVariables {
 public:
  /// Takes note of a command that CMake did not run, but might have. It is taken not to change the
  /// variables that the user `gave`.
  void note_skipped(const WrittenCall& call, const std::map<std::string, std::string>& gave);
  /// Takes note of the last command of the stack. Call it for each, in the order of the trace.
  void note(const CallStack& stack);

  /// The first such variable that the texts expand, as `${NAME}` or `@NAME@`; or an empty string.
  std::string first_in(const Strings& texts) const;

 private:
  std::set<std::string> always_;
  std::map<std::string, bool> for_now_;  ///< And whether a function set it.
};

}  // namespace kfeat
