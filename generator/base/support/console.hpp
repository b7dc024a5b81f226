#pragma once

#include <set>
#include <string>

namespace kfeat {

enum class Colour { plain, bold, dim, red, green, yellow };

/// Everything that kfeat prints: results to standard output, the rest to standard error.
class Console {
 public:
  Console();
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { clear_progress(); }

  bool quiet = false;
  bool verbose = false;

  /// Colours text for standard output, if that is a terminal and NO_COLOR is not set.
  std::string paint(Colour colour, std::string_view text) const;
  /// One line of results.
  void print(std::string_view line = "");
  /// Shown once however often it is given, and not with --quiet.
  void notice(const std::string& message);
  /// A line of progress that stays, for a log as for a terminal. Not with --quiet.
  void status(std::string_view message);
  /// Shown with --verbose only.
  void trace(std::string_view message);
  void error(std::string_view message);
  /// Replaces the progress line, which only a terminal has.
  void progress(std::string_view message);
  void clear_progress();

 private:
  void complain(Colour colour, std::string_view label, std::string_view message);

  bool colour_out_;
  bool colour_err_;
  bool terminal_;
  bool progress_shown_ = false;
  std::set<std::string> noticed_;
};

}  // namespace kfeat
