#pragma once

#include <cstdint>

#include "base/ctext/tokens.hpp"

// Reads the preprocessor directives of C text as it was written, and how its `#if` groups nest.
// No condition is evaluated.
namespace kfeat {

/// One directive. A *branch* is the text from an `#if`, `#elif` or `#else` to the next `#elif`,
/// `#else` or `#endif` of the same group. The indexes are into the list from `read_directives`.
struct Directive {
  std::string_view text;     ///< From the `#` to the end of the last token.
  std::string_view keyword;  ///< Such as "define" or "ifdef"; empty for a lone `#`.
  Tokens arguments;          ///< The tokens after the keyword; for an `#if`, its condition.
  uint32_t line = 0;         ///< The line of the `#`, counted from 1.
  uint32_t last_line = 0;    ///< Later than `line` if a backslash or a comment continues it.

  /// The directive that starts the branch in which this one stands, if there is one. An `#elif`,
  /// `#else` or `#endif` counts as standing in the branch that it ends. Following these indexes
  /// thus visits every condition that decides whether a line is compiled.
  std::optional<size_t> parent;
  /// If this directive starts a branch, the one that ends it. An unclosed branch has none.
  std::optional<size_t> branch_end;
};

/// The directives in order, whichever branch they are in. They point into `text`, whose lines must
/// end with LF. An `#elif`, `#else` or `#endif` without an `#if` is listed, and has no parent.
std::vector<Directive> read_directives(std::string_view text);

/// Whether the keyword is `if` or `elif`, or one of their forms with `def` and `ndef`.
bool has_condition(std::string_view keyword);
/// Whether a directive with this keyword starts or ends a branch.
bool is_conditional(std::string_view keyword);

}  // namespace kfeat
