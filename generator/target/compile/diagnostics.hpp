#pragma once

#include "base/support/text.hpp"

namespace kfeat {

/// Pragmas that make the compiler print a message. The first tells what it says about a snippet
/// from what it said about the includes, whatever `#line` does to file names. The second goes at
/// the end of the file, and shows that no message was lost.
constexpr std::string_view kSnippetMarker = "#pragma message \"kfeat: snippet\"\n";
constexpr std::string_view kEndMarker = "#pragma message \"kfeat: end\"\n";
/// How the file names begin that `#line` gives to snippets.
constexpr std::string_view kQueryLabel = "kfeat-probe-";

struct Diagnostic {
  std::string file;  ///< Empty if the message has no place in a source.
  std::string line;  ///< The whole message, as it was printed.
  bool warning = false;
  std::string function;         ///< The function that gcc says it lies in, if any.
  Strings notes;                ///< The files of the notes that follow it.
  bool after_includes = false;  ///< It came after `kSnippetMarker`.
  bool after_parsing = false;  ///< It came after `kEndMarker`, from the optimizer or the assembler.
  /// The notes that say through which macros it came, as they were printed.
  std::vector<Diagnostic> expansions;
};

/// What a compiler's standard error says.
struct Diagnostics {
  /// Errors in C source, and the warnings that mean that a call is wrong, in order.
  std::vector<Diagnostic> errors;
  /// The first line that shows a fault of the machine or the toolchain, not of the source.
  std::string fault;
  /// The headers that -H listed, each with the one that included it; the source itself is "".
  std::vector<std::pair<std::string, std::string>> opened;
  /// How many of `opened` came before `kSnippetMarker`.
  size_t opened_by_includes = 0;
  bool has_markers = false;  ///< Whether the source had the two markers.
  bool reached_end = false;  ///< Whether `kEndMarker` was seen.
  /// The first error of the assembler that it does not place in an `asm` statement of a C file.
  std::string assembler_error;
  /// The names of the headers that were not found.
  Strings missing;
  std::string last_warning;  ///< Harmless or not; empty if there was none.
};

/// A message that has no place in a source shows a fault of the machine if it has one of these.
const Strings& fault_phrases();

/// Reads the output of gcc, clang or their assemblers, in the C locale, with or without make's.
Diagnostics parse_diagnostics(std::string_view output);

/// The prerequisites in a dependency file from -MD.
Strings parse_depfile(std::string_view text);

}  // namespace kfeat
