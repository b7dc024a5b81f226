#pragma once

#include "import/autoconf/m4_file.hpp"
#include "import/autoconf/marks.hpp"
#include "import/checks/checks.hpp"

namespace kfeat {

/// Finds where in a project's files a mark was written. m4 knows only where each macro begins.
class MarkPlaces {
 public:
  /// `unnamed` are the macros whose checks have no name to search for.
  explicit MarkPlaces(const Project& project, const Strings& unnamed = {});

  /// The "file:line" at which `word` stands. It is sought in the macros that led to the mark, from
  /// the innermost out, and then in all files. If no line has it, the result is an argument
  /// that the word ends with, or `fallback`, or else the first line of the innermost macro.
  std::string of(const Mark& mark, std::string_view word, const std::string& fallback = "") const;
  /// The place of a check that has no name to search for. Call it once for each, in the order of
  /// the script: the Nth such check of a macro is placed at its Nth call of an `unnamed` macro.
  std::string of_next_unnamed(const Mark& mark);

  /// Whether the project wrote the mark itself, and not through one of Autoconf's macros.
  bool is_projects_own(const Mark& mark) const;

  /// A check with an obstacle for each macro that calls one of `check_macros` and left no mark.
  std::vector<Check> never_expanded(const MarkedScript& marked, Strings check_macros) const;

 private:
  using Location = std::pair<std::string, size_t>;

  std::vector<Location> callers_in_project(const Mark& mark) const;
  std::string find(const std::vector<Location>& callers, std::string_view word) const;
  std::string place(const std::string& file, size_t line) const;
  bool is_mentioned(const M4Call& macro) const;
  void add_helpers(Strings& check_macros) const;

  fs::path shown_root_;
  std::map<std::string, M4File> files_;
  std::map<std::string, Strings> lines_;
  std::map<std::string, std::vector<M4Call>> unnamed_calls_;
  std::map<Location, size_t> unnamed_seen_;
};

}  // namespace kfeat
