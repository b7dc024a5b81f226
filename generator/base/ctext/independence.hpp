#pragma once

#include <set>

#include "base/ctext/tokens.hpp"

// Tells from its tokens whether a user's program can share a file with others.
namespace kfeat {

/// What a program declares at file scope. Once those names get a unique prefix, the program cannot
/// affect the next one in the same file. The conditions below need the headers, so the caller must
/// check them.
struct FileScope {
  /// The functions and variables that it declares. The headers must know none of these names.
  std::set<std::string> names;
  /// The structs and unions that it defines, by tag. The headers must know none of those either.
  std::set<std::string> new_tags;
  /// Those that it mentions at file scope, as "struct name". The headers must have declared them.
  std::set<std::string> old_tags;
  /// The other words of its declarations, such as typedef names, and what is called with one of its
  /// names as an argument. None of them may be a macro.
  std::set<std::string> plain_words;
  /// Its lines like `MODULE_LICENSE("GPL");`, which one file needs only once.
  Strings module_lines;
  /// Its text without those lines, cut at each place where one of its own names begins.
  Strings pieces;

  /// The program, with `prefix` before each of its own names.
  std::string with_prefix(std::string_view prefix) const { return join(pieces, prefix); }
};

/// Gives nothing unless the text is plain declarations and function definitions. A directive other
/// than `#line`, assembly, or a macro call at file scope could have effects that the tokens do not
/// show.
std::optional<FileScope> file_scope_of(std::string_view text);
/// Removes the lines like `MODULE_LICENSE("GPL");` at the top of the text, and returns them. The
/// other lines keep their numbers.
std::string take_leading_module_lines(std::string& text);

}  // namespace kfeat
