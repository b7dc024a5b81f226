#pragma once

#include "import/autoconf/shell_script.hpp"

namespace kfeat {

/// The shell commands that one call of a project's own check macro expands to, and the C file that
/// they write.
struct WrapperBody {
  explicit WrapperBody(const ShellCommands& commands);
  /// The compiler's `-W` flags that its commands and files spell out.
  Strings warning_flags() const;

  /// The C file that here-documents make, with the shell's variables not yet filled in.
  std::optional<std::string> program;
  std::string obstacle;  ///< Why that may not be the whole file; empty if it is.
  std::string text;      ///< All words and here-documents, to search in.
  std::vector<const ShellCommand*> simple_commands;
};

}  // namespace kfeat
