#pragma once

#include <map>

#include "base/support/files.hpp"
#include "base/support/text.hpp"

// A CMake project's commands: as its files have them, and as its trace shows them.
namespace kfeat {

/// One command of a CMake file, whether it ran or not.
struct WrittenCall {
  std::string name;
  Strings arguments;  ///< Without their quotes, and with their variables not filled in.
  /// The lines of each `if`, `elseif` and `while` that decides whether it runs, from the outermost
  /// in. They begin with those under which a `return`, `break` or `continue` passes over it.
  std::vector<int> conditions;
  std::string function;      ///< The function or macro that it stands in, if any.
  std::vector<bool> quoted;  ///< For each argument, whether it is in quotes or brackets.
  int last_line = 0;
};

/// The commands of a CMake file, by their line numbers. They are needed beside CMake's trace, which
/// leaves out what did not run, where an `if` ends, and which variables a command used.
std::map<int, WrittenCall> written_calls(const std::string& text);

/// One command that CMake ran.
struct TracedCall {
  std::string name;
  Strings arguments;
  fs::path file;
  int line = 0;
  int depth = 0;                         ///< How many calls, includes and subdirectories it is in.
  const WrittenCall* written = nullptr;  ///< Null outside the project's files.
  bool has_unsplit_arguments = false;    ///< True if `real_arguments` could not tell them.
};

/// The arguments that a command gets. The trace shows an unquoted one before CMake splits it at its
/// semicolons, or drops it for being empty. Nothing if `written` does not tell which those are.
std::optional<Strings> real_arguments(const Strings& traced, const WrittenCall& written);

/// A command, after the calls that lead to it.
using CallStack = std::vector<const TracedCall*>;

}  // namespace kfeat
