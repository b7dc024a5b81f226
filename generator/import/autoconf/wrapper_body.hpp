#pragma once

#include "engine/probe/probe.hpp"
#include "import/autoconf/shell_script.hpp"

namespace kfeat {

/// The shell commands that one call of a project's own check macro expands to, and the C file that
/// they write.
struct WrapperBody {
  explicit WrapperBody(const ShellCommands& commands);
  /// What it spells out and the question lacks: a `-W` flag, or a goal that links. Empty if
  /// nothing.
  std::string difference_from(const Question& question) const;

  /// The C file that here-documents make, with the shell's variables not yet filled in.
  std::optional<std::string> program;
  std::string obstacle;  ///< Why that may not be the whole file; empty if it is.
  std::string text;      ///< All words and here-documents, to search in.
  std::vector<const ShellCommand*> simple_commands;
};

}  // namespace kfeat
