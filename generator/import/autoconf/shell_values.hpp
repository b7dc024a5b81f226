#pragma once

#include <map>
#include <set>

#include "import/autoconf/shell_script.hpp"

namespace kfeat {

/// What is known of a script's variables at one point, without running it.
class ShellValues {
 public:
  /// The variables that the script has assigned. One that maps to no value holds something that
  /// only running the script would show. The name "*" says that any other may have been set too.
  using Assigned = std::map<std::string, std::optional<std::string>>;

  /// Gives a variable the value that the user named. It holds wherever the script has not
  /// assigned a value that can be seen.
  void set_given(const std::string& name, const std::string& value);
  /// Lets the value that the script assigns to this variable decide conditions. If only a run would
  /// show that value, `value` is assumed, provided that the script has assigned it in some branch
  /// or that it comes `from_system`.
  void set_usual(const std::string& name, const std::string& value, bool from_system);
  /// Gives a variable a value that stands for whatever the script assigns to it.
  void set_fixed(const std::string& name, const std::string& value) { fixed_[name] = value; }
  /// Records the command's assignments, and returns the names of those variables.
  Strings assign(const ShellCommand& command, bool reached = true);
  /// Forgets the value of each variable that matches this shell pattern.
  void forget(const std::string& pattern);
  /// Forgets the values that differ from those that another branch of the script leaves.
  void merge(const Assigned& other);

  /// A word without its quotes, or the text of a here-document, with its variables filled in.
  /// Nothing if that needs a command or an unknown variable, which `last_unknown` then names.
  std::optional<std::string> expand_word(std::string_view word) { return expand(word, true); }
  std::optional<std::string> expand_text(std::string_view text) { return expand(text, false); }

  /// Whether the condition holds, or the subject matches, if given or usual variables decide it.
  std::optional<bool> holds(const ShellCommands& test);
  std::optional<bool> matches(const std::string& subject, const Strings& patterns);

  Assigned assigned;
  std::string last_unknown;
  std::set<std::string> assumptions;  ///< NAME=value, for each usual variable that was used.

 private:
  struct UsualValue {
    std::string value;
    bool may_be_assumed = false;
  };

  std::optional<std::string> expand(std::string_view text, bool is_word);
  std::optional<std::string> variable(std::string_view text, size_t& at);
  Strings assign_defaults(const std::string& word);
  Strings assign_by_eval(const Strings& command);
  std::optional<bool> test_words(const Strings& raw);

  std::map<std::string, std::string> given_;
  std::map<std::string, std::string> fixed_;
  std::map<std::string, UsualValue> usual_;
  bool in_condition_ = false;  ///< While true, only given and usual variables have values.
};

/// Whether the command is `.` or `source`, for a file that is not one of Autoconf's own.
bool reads_project_script(const Strings& command);

/// The names of the variables that the text expands.
Strings shell_variables_in(std::string_view text);

}  // namespace kfeat
