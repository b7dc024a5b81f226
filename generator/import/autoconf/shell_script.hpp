#pragma once

#include <memory>

#include "base/support/text.hpp"

// The structure of a shell script, such as a generated configure: which command stands under which
// condition. Nothing is run.
namespace kfeat {

struct HereDocument {
  std::string text;
  bool literal = false;  ///< Its delimiter is quoted, so the shell expands nothing in it.
};

struct ShellCommand;
using ShellCommands = std::vector<ShellCommand>;

/// One branch of an `if`, of a `case`, or of a chain of `&&` and `||`.
struct ShellArm {
  std::string text;    ///< The condition or the patterns as written, or the operator before it.
  ShellCommands test;  ///< The condition of an `if` or an `elif`; empty for `else`.
  Strings patterns;
  ShellCommands body;
};

struct ShellCommand {
  enum class Form {
    simple,
    group,  ///< Commands in braces, as its one arm.
    ifs,    ///< `if`, with an arm for each branch.
    cases,  ///< `case`; its one word is the subject.
    chain,  ///< An arm for each command that `&&` or `||` joins.
    /// A loop, function, pipeline or subshell: its one arm may run at any time, or never. A
    /// function's last word is its name.
    unclear,
  };
  Form form = Form::simple;
  Strings words;  ///< As written, with their quotes.
  std::vector<std::shared_ptr<HereDocument>> documents;
  std::vector<ShellArm> arms;
  std::string output;    ///< The file that its standard output goes to, without quotes.
  bool appends = false;  ///< Whether the output is appended, with `>>`.
  /// Whether it is in parentheses or in the background, and so has variables of its own.
  bool in_subshell = false;
};

/// Throws `bad_input` for text that no shell would take.
ShellCommands parse_shell_script(std::string_view script);

}  // namespace kfeat
