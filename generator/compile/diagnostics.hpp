#pragma once

#include "support/text.hpp"

namespace kfeat {

struct Diagnostic {
  std::string file;  ///< Empty if the message has no place in a source.
  std::string line;  ///< The whole message, as it was printed.
  bool warning = false;
  std::string function;  ///< The function that gcc says it lies in, if any.
  Strings notes;         ///< The files of the notes that follow it.
};

/// What a compiler's standard error says.
struct Diagnostics {
  /// Errors in C source, and the warnings that mean that a call is wrong, in order.
  std::vector<Diagnostic> errors;
  /// The first line that shows a fault of the machine or the toolchain, not of the source.
  std::string fault;
  /// The headers that -H listed, each with the one that included it; the source itself is "".
  std::vector<std::pair<std::string, std::string>> opened;
  /// The names of the headers that were not found.
  Strings missing;
};

/// Reads the output of gcc, clang or their assemblers, in the C locale, with or without make's.
Diagnostics parse_diagnostics(std::string_view output);

/// The prerequisites in a dependency file from -MD.
Strings parse_depfile(std::string_view text);

}  // namespace kfeat
