#pragma once

#include <set>

#include "import/cmake/cmake_effects.hpp"

namespace kfeat {

/// The variables whose value in the trace need not be the one in a real build: those that come
/// from a program or a search, are set under a condition, or are made from such ones.
class UnsureVariables {
 public:
  /// Records a command that CMake did not run, but might in a real build. It is assumed not to
  /// change the variables that were `given` on the command line.
  void note_skipped(const WrittenCall& call, const std::map<std::string, std::string>& given);
  /// Does that for each command under a condition that is not among those that `ran`, and for the
  /// functions, macros and files that it would have run.
  void note_all_skipped(const WrittenFiles& files, const std::set<WrittenLine>& ran,
                        const std::map<std::string, std::string>& given);
  /// Records a variable that a check may set to its result.
  void note_result(const std::string& name) { set_by_skipped_.insert(name); }
  /// Takes note of the last command of the stack. Call it for each, in the order of the trace.
  void note(const CallStack& stack);

  /// The first such variable that the texts expand, as `${NAME}` or `@NAME@`; or an empty string.
  std::string first_in(const Strings& texts) const;

 private:
  std::set<std::string> set_by_skipped_;  ///< Those that a skipped command would set.
  /// The beginning and the end of each such name that is put together from variables.
  std::set<std::pair<std::string, std::string>> name_patterns_;
  /// The functions in which a skipped command would set a variable that the caller names.
  std::set<std::string> setters_;
  /// Those that are unsure until a plain `set` replaces them. The flag says whether they were set
  /// inside a function.
  std::map<std::string, bool> until_replaced_;
};

}  // namespace kfeat
