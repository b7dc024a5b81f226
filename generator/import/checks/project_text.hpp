#pragma once

#include <set>

#include "base/support/text.hpp"

// A project's build files as a person reads and edits them: their comments, and the lines that a
// pack makes needless.
namespace kfeat {

/// Where a check stands, in terms that do not change when lines are added above it.
struct Background {
  std::string owner;              ///< The macro whose definition holds it, if there is one.
  std::vector<Strings> comments;  ///< The comments that stand above it, each as its lines.
};

/// What the project must go on doing itself, because the pack does not do all of it.
struct Remainder {
  std::set<std::string> macros;
  std::set<std::string> checks;  ///< By their names.
  std::set<std::string> places;  ///< Each is "file:line".
};

/// Whole lines of one of the project's files.
struct Passage {
  std::string file;
  size_t first_line = 0;
  size_t last_line = 0;
  std::string what;
  std::string reason;       ///< Why it must stay; empty if it can be deleted.
  std::string replacement;  ///< The line that takes its place, where a block cannot be empty.
};

class ProjectText {
 public:
  virtual ~ProjectText() = default;

  virtual Background background(const std::string& place) const = 0;
  /// What can be deleted, and the checks that must stay, in the order of the files. Those that can
  /// be deleted do not overlap.
  virtual std::vector<Passage> passages(const Remainder& remainder) const = 0;
};

/// The file and the line of a "file:line".
std::pair<std::string, size_t> split_place(const std::string& place);

/// The first line of the comment that ends just above `line`, or `line` if there is none. Lines
/// count from 1. A notice of copyright or licence is no part of it.
size_t start_of_comment_above(const Strings& file_lines, size_t line);
/// That comment's text, without its `#` and `dnl`, and without a title that is only a name.
Strings comment_above(const Strings& file_lines, size_t line);

}  // namespace kfeat
