#pragma once

#include <map>
#include <set>

#include "import/autoconf/shell_script.hpp"
#include "import/checks/checks.hpp"

namespace kfeat {

/// The values of variables that stand for something which only a run can spell out. No script has
/// their first character.
constexpr const char* kStackFlags = "\2stack";  ///< The flags for the chosen RDMA stack's headers.
constexpr const char* kProjectFolder = "\2project";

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
  /// Gives a variable one of the values above, whatever the script assigns to it.
  void set_fixed(const std::string& name, const std::string& value) { fixed_[name] = value; }
  /// Records the command's assignments, and returns the names of those variables.
  Strings assign(const ShellCommand& command, bool reached = true);
  /// Forgets the value of each variable that matches this shell pattern.
  void forget(const std::string& pattern);
  /// Forgets the values that differ from those that another branch of the script leaves.
  void merge(const Assigned& other);
  /// Keeps what the two branches of a check's result leave. A variable in which they differ has a
  /// value only where `branch` says which of them was taken.
  void merge_result(size_t check, const Assigned& yes, const Assigned& no);
  /// A check whose result a variable of the text depends on, and that `branch` leaves open.
  std::optional<size_t> open_check(std::string_view text) const;

  /// A word without its quotes, or the text of a here-document, with its variables filled in.
  /// Nothing if that needs a command or an unknown variable, which `last_unknown` then names.
  std::optional<std::string> expand_word(std::string_view word) { return expand(word, true); }
  std::optional<std::string> expand_text(std::string_view text);
  /// The same for a compiler's flags, which may hold kStackFlags and kProjectFolder.
  std::optional<std::string> expand_flags(std::string_view text) { return expand(text, false); }

  /// Whether the condition holds, or the subject matches, if given or usual variables decide it,
  /// or those that hold a result.
  std::optional<bool> holds(const ShellCommands& test);
  std::optional<bool> matches(const std::string& subject, const Strings& patterns);

  Assigned assigned;
  Branch branch;  ///< The results that lead to this point of the script.
  std::string last_unknown;
  std::set<std::string> assumptions;  ///< NAME=value, for each usual variable that was used.

 private:
  struct UsualValue {
    std::string value;
    bool may_be_assumed = false;
  };

  /// A value that depends on a check. In `assigned`, a mark and its index stand for it.
  struct Choice {
    size_t check = 0;
    std::optional<std::string> yes;
    std::optional<std::string> no;
  };

  const Choice* choice_of(const std::optional<std::string>& value) const;
  std::optional<std::string> chosen(std::optional<std::string> value) const;
  std::optional<std::string> result_value(const std::string& name, std::string_view modifier);
  std::optional<std::string> expand(std::string_view text, bool is_word);
  std::optional<std::string> variable(std::string_view text, size_t& at);
  Strings assign_defaults(const std::string& word);
  Strings assign_by_eval(const Strings& command);
  std::optional<bool> test_words(const Strings& raw);

  std::map<std::string, std::string> given_;
  std::map<std::string, std::string> fixed_;
  std::map<std::string, UsualValue> usual_;
  std::vector<Choice> choices_;
  bool in_condition_ = false;  ///< While true, only given and usual variables have values.
};

/// Whether the command is `.` or `source`, for a file that is not one of Autoconf's own.
bool reads_project_script(const Strings& command);

/// The names of the variables that the text expands.
Strings shell_variables_in(std::string_view text);

}  // namespace kfeat
