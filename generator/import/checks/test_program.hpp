#pragma once

#include "engine/probe/probe.hpp"

namespace kfeat {

/// The `code` probe that asks what this whole C file asks, with its includes and the body of its
/// last function taken out where that changes nothing. Blocks that need one of the `undefined`
/// macros are left out. It is asked of the kernel's own RDMA stack.
Question question_of_program(std::string_view program, const Strings& undefined = {});

/// Makes the probe fail on the same warnings as a Kbuild run that adds these flags to the kernel's.
void decide_with_flags(Question& question, const Strings& flags);

/// The C file that a project's check macro is assumed to build from a prelude and some code, for
/// when the real file cannot be seen.
std::string usual_program(std::string_view prelude, std::string_view code);

/// A line that defines a macro, in text that is on its way into a header.
struct DefinitionLine {
  std::string macro;  ///< It may still hold a variable of the shell or of CMake.
  std::string line;
};

/// The `#define` and `#cmakedefine` lines of the text, also where they stand inside quotes.
std::vector<DefinitionLine> definition_lines(std::string_view text);

}  // namespace kfeat
