#pragma once

#include "base/support/text.hpp"

namespace kfeat {

/// A place where C text names a header.
struct HeaderReference {
  enum class Use { include, include_next, has_include };
  /// `<name>`, `"name"`, or a macro whose value only the preprocessor knows.
  enum class Form { angled, quoted, computed };

  Use use = Use::include;
  Form form = Form::computed;
  std::string name;  ///< Empty for a computed one.
  size_t begin = 0;  ///< The offset in the text of the `#`, or of `__has_include`.
  size_t end = 0;    ///< The offset just past the name's closing bracket or quote.

  bool is_plain_include() const { return use == Use::include && form == Form::angled; }
};

/// Every `#include` and `__has_include` in the text, whichever branch of an `#if` it is in.
std::vector<HeaderReference> header_references(std::string_view text);
/// The names in the text's `#include <...>` lines.
Strings included_headers(std::string_view text);
/// Removes the `#include <...>` lines at the top of the text, and returns their names. The other
/// lines keep their numbers.
Strings take_leading_includes(std::string& text);
/// Removes the `#define NAME value` lines at the top of the text, and returns them. It stops at a
/// function-like macro, and at any line that might itself cause an error or a warning.
std::string take_leading_defines(std::string& text);
/// The names that such lines define.
Strings defined_names(std::string_view defines);
/// One `#include <...>` line for each name.
std::string include_lines(const Strings& names);

}  // namespace kfeat
