#pragma once

#include <set>

#include "import/cmake/cmake_calls.hpp"

// What a CMake project does besides asking: it writes macros, and it stops with errors.
namespace kfeat {

using WrittenFiles = std::map<fs::path, std::map<int, WrittenCall>>;
using WrittenLine = std::pair<fs::path, int>;

/// Whether the command is `file(WRITE)` or `file(APPEND)`, and the text that such a one writes.
bool writes_text(const std::string& command, const Strings& arguments);
std::string text_written(const Strings& arguments);

/// The macros that a command defines, for the compiler or in a file that is no C source.
Strings macros_written(const std::string& command, const Strings& arguments);

/// `names`, and the project's functions that lead to one of them.
std::set<std::string> with_callers(std::set<std::string> names, const WrittenFiles& files);

/// The commands that stop CMake under a condition which depends on the variables `results`.
std::vector<WrittenLine> errors_after_results(Strings results, const WrittenFiles& files,
                                              const std::vector<TracedCall>& trace);

}  // namespace kfeat
