#pragma once

#include <set>

#include "base/support/text.hpp"

// Where an m4 file defines and calls macros, as far as its brackets show. Nothing is expanded.
namespace kfeat {

/// A name with its arguments in parentheses; or, for a definition, the macro that it defines.
struct M4Call {
  std::string name;
  size_t line = 0;
  size_t last_line = 0;
  std::string arguments;  ///< Without comments.
  bool is_defun = false;  ///< Defined by `AC_DEFUN` or the like, and not by `m4_define`.
  size_t begin = 0;       ///< The offset of its first character.
  size_t end = 0;         ///< The offset after its last.

  bool spans(size_t other) const { return line <= other && other <= last_line; }
};

class M4File {
 public:
  explicit M4File(std::string text);

  /// The calls of these macros, at any depth, in the order of the text.
  std::vector<M4Call> calls(const Strings& names) const;
  /// Each place where one of these names stands as a word, without the arguments that may follow.
  std::vector<M4Call> mentions(const std::set<std::string>& names) const;
  /// `macros`, and each `AC_DEFUN` that stands inside one of them.
  std::vector<M4Call> definitions() const;
  const std::string& text() const { return text_; }
  /// The last line of the call that opens on this line, or the line itself.
  size_t last_line_of_call(size_t line) const;
  /// The outermost definition around this line, or null.
  const M4Call* macro_at(size_t line) const;
  /// The innermost `AC_DEFUN` around this line that stands inside another definition, or null.
  const M4Call* inner_macro_at(size_t line) const;

  std::string code;            ///< The text, with spaces for its comments.
  std::vector<M4Call> macros;  ///< The definitions that stand inside no other.

 private:
  size_t line_of(size_t offset) const;
  size_t closing_parenthesis(size_t open) const;

  std::string text_;
  std::vector<size_t> line_starts_;
  std::vector<M4Call> inner_macros_;
};

/// Whether the text has this word, and not just as a part of a longer name.
bool has_whole_word(std::string_view text, std::string_view word);

}  // namespace kfeat
