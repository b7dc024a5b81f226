#pragma once

#include <map>

#include "import/checks.hpp"

// The marks that marks.m4 leaves in a configure script, in place of the project's checks.
namespace kfeat {

struct Mark {
  /// "file:line" of each macro that was being expanded, from the innermost out.
  Strings callers;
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

/// Finds where in a project's files a mark was written. m4 knows only where each macro begins.
class MarkPlaces {
 public:
  explicit MarkPlaces(const Project& project);

  /// "file:line" of the first line with `word` in the innermost of the project's macros that has
  /// it, or else in any file. Otherwise that of the innermost macro's head.
  std::string of(const Mark& mark, std::string_view word) const;

 private:
  std::string place(const std::string& file, size_t line) const;

  fs::path shown_root_;
  std::map<std::string, Strings> lines_;
};

}  // namespace kfeat
