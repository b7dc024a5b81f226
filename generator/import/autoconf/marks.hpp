#pragma once

#include "base/support/text.hpp"

// The marks that marks.m4 leaves in a configure script, in place of the project's checks.
namespace kfeat {

struct Mark {
  /// "file:line" of each macro that was being expanded, from the innermost out.
  Strings callers;
  Strings caller_names;  ///< The names of those macros.
  std::string kind;
  Strings fields;

  /// Empty past the last.
  const std::string& field(size_t at) const;
};

struct MarkedScript {
  explicit MarkedScript(std::string_view output);
  /// The mark that this word of the script stands for, or null.
  const Mark* find(std::string_view word) const;

  std::string script;
  std::vector<Mark> marks;
};

}  // namespace kfeat
