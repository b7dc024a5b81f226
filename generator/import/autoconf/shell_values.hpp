#pragma once

#include <map>
#include <set>

#include "import/autoconf/shell_script.hpp"

namespace kfeat {

/// What is known of a script's variables at one point, without running it.
class ShellValues {
 public:
  /// A variable with no value is set to something that only a run would show.
  using Assigned = std::map<std::string, std::optional<std::string>>;

  /// The value that the variable keeps throughout.
  void fix(const std::string& name, const std::string& value);
  /// Lets the variable decide conditions with the script's own default. Where only a run would show
  /// that, `value` is taken, if the script has assigned it somewhere or it is `from_system`.
  void expect(const std::string& name, const std::string& value, bool from_system);
  /// Takes note of the command's assignments, and gives the names.
  Strings assign(const ShellCommand& command, bool reached = true);
  /// Forgets the values that differ from those on another way to this point.
  void merge(const Assigned& other);

  /// A word without its quotes, or the text of a here-document, with its variables filled in.
  /// Nothing if that needs a command or an unknown variable, which `unknown` then names.
  std::optional<std::string> expand_word(std::string_view word) { return expand(word, true); }
  std::optional<std::string> expand_text(std::string_view text) { return expand(text, false); }

  /// Whether the condition holds, or the subject matches, if fixed or expected variables decide it.
  std::optional<bool> holds(const ShellCommands& test);
  std::optional<bool> matches(const std::string& subject, const Strings& patterns);

  Assigned assigned;
  std::string unknown;
  std::set<std::string> taken;  ///< NAME=value, for each expected variable that was used.

 private:
  std::optional<std::string> expand(std::string_view text, bool is_word);
  std::optional<std::string> variable(std::string_view text, size_t& at);
  std::optional<bool> test_words(const Strings& raw);

  std::map<std::string, std::string> fixed_;
  std::map<std::string, std::pair<std::string, bool>> expected_;  ///< And whether it is possible.
  bool fixed_only_ = false;
};

/// The names of the variables that the text expands.
Strings shell_variables_in(std::string_view text);

}  // namespace kfeat
