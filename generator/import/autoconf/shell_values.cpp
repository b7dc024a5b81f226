#include "import/autoconf/shell_values.hpp"

#include <fnmatch.h>

#include <span>
#include <utility>

namespace kfeat {
namespace {

// A value that starts with this is the index of a choice. Alone, it is a variable that is not set.
constexpr std::string_view kChoiceMark = "\1";

// Autoconf keeps the result of an AC_CACHE_CHECK in a variable with such a name.
bool is_cache_variable(const std::string& name) {
  return contains(name, "_cv_");
}

std::string_view leading_name(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, is_identifier_char)};
}

// The string comparisons of test(1).
std::optional<bool> compare_strings(std::span<const std::string> words) {
  if (words.size() == 1) return !words[0].empty();
  if (words.size() == 3 && (words[1] == "=" || words[1] == "==" || words[1] == "!="))
    return (words[0] == words[2]) != (words[1] == "!=");
  if (words.size() == 2 && (words[0] == "-z" || words[0] == "-n"))
    return words[1].empty() == (words[0] == "-z");
  return std::nullopt;
}

// What the variables of Autoconf, Automake, Libtool and gettext name is not the project's.
bool is_tool_variable(const std::string& name) {
  return std::ranges::any_of(words("ac_ as_ am_ lt_ gt_"),
                             [&](const std::string& prefix) { return name.starts_with(prefix); });
}

std::string without_quotes(std::string word) {
  std::erase_if(word, [](char c) { return c == '"' || c == '\''; });
  return word;
}

}  // namespace

bool reads_project_script(const Strings& command) {
  return command.size() > 1 && (command[0] == "." || command[0] == "source") &&
         !contains_any(command[1], {"$ac_site_file", "$cache_file", "$as_me", "conftest"});
}

Strings shell_variables_in(std::string_view text) {
  Strings names;
  for (size_t at = 0; (at = text.find('$', at)) != std::string_view::npos;) {
    at += text.substr(at).starts_with("${") ? 2 : 1;
    append_new(names, std::string(leading_name(text.substr(at))));
  }
  return names;
}

void ShellValues::set_given(const std::string& name, const std::string& value) {
  given_[name] = value;
}

void ShellValues::set_usual(const std::string& name, const std::string& value, bool from_system) {
  usual_[name] = {value, from_system};
}

Strings ShellValues::assign(const ShellCommand& command, bool reached) {
  const Strings& all = command.words;
  Strings names;
  for (const auto& word : all) append(names, assign_defaults(word));
  if (reads_project_script(all)) forget("*");
  if (!all.empty() && all[0] == "eval") append(names, assign_by_eval(all));
  // This is what AS_VAR_APPEND gives.
  if (all.size() == 3 && all[0] == "as_fn_append" && is_identifier(all[1])) {
    assigned[all[1]] = expand_word("${" + all[1] + "}" + all[2]);
    names.push_back(all[1]);
  }
  static const Strings kSetters = words("for unset as_fn_unset $as_unset getopts local let");
  const bool sets_names = has(all, "read") || (!all.empty() && has(kSetters, all[0])) ||
                          (all.size() > 1 && all[0] == "printf" && all[1] == "-v");
  const bool declares = !all.empty() && has(words("export readonly declare typeset"), all[0]);
  for (const auto& written : all) {
    const std::string word =
        declares && leading_name(written).empty() ? without_quotes(written) : written;
    const std::string name(leading_name(word));
    const std::string_view rest = std::string_view(word).substr(name.size());
    if (!is_identifier(name)) continue;
    if (rest.starts_with('=') || rest.starts_with("+=") || (sets_names && rest.empty())) {
      // As an argument, or before a command, it may or may not set the variable.
      const bool alone = all.size() == 1 || (all.size() == 2 && declares && word == written);
      auto value = alone && rest.starts_with('=') ? expand_word(rest.substr(1)) : std::nullopt;
      const auto usual = usual_.find(name);
      if (reached && usual != usual_.end() && value == usual->second.value)
        usual->second.may_be_assumed = true;
      assigned[name] = std::move(value);
      names.push_back(name);
    }
  }
  return names;
}

// Follows each `${NAME=default}` and `${NAME:=default}` in the word.
Strings ShellValues::assign_defaults(const std::string& word) {
  Strings names;
  for (size_t at = 0; (at = word.find("${", at)) != std::string::npos;) {
    at += 2;
    const std::string name(leading_name(std::string_view(word).substr(at)));
    const std::string_view rest = std::string_view(word).substr(at + name.size());
    if (!rest.starts_with('=') && !rest.starts_with(":=")) continue;
    auto& value = assigned[name];
    if ((value == "" && rest.starts_with(':')) || choice_of(value) != nullptr) value.reset();
    if (!value) names.push_back(name);
  }
  return names;
}

// Forgets what an `eval` may set: the names before its `=` signs, or all if it runs the output of
// a command.
Strings ShellValues::assign_by_eval(const Strings& command) {
  Strings names;
  // This is how Autoconf logs a command.
  if (command.size() == 3 && command[1] == "echo" && contains(command[2], "$as_me")) return names;
  for (size_t i = 1; i < command.size(); ++i) {
    const auto filled = expand_word(command[i]);
    const std::string text = filled.value_or(without_quotes(command[i]));
    if (i == 1 && (text.starts_with('`') || text.starts_with("$("))) forget("*");
    for (const auto& part : words(replace_all(text, ";", " "))) {
      if (!contains(part, "=")) continue;
      std::string target = part.substr(0, part.find('='));
      if (target.ends_with('+')) target.pop_back();
      target = expand_word(target).value_or(target);
      if (is_identifier(target)) {
        assigned[target].reset();
        names.push_back(target);
      } else if (const Strings used = shell_variables_in(target);
                 !used.empty() && is_identifier(used[0]) && !is_tool_variable(used[0])) {
        forget(target.substr(0, target.find('$')) + "*");
      }
    }
  }
  return names;
}

void ShellValues::forget(const std::string& pattern) {
  if (pattern == "*") assigned["*"];
  for (auto& [name, value] : assigned) {
    if (fnmatch(pattern.c_str(), name.c_str(), 0) == 0) value.reset();
  }
}

void ShellValues::merge(const Assigned& other) {
  for (const auto& entry : other) assigned.try_emplace(entry.first);
  for (auto& [name, value] : assigned) {
    if (const auto found = other.find(name); found == other.end() || found->second != value)
      value.reset();
  }
}

void ShellValues::merge_result(size_t check, const Assigned& yes, const Assigned& no) {
  assigned = yes;
  merge(no);
  for (auto& entry : assigned) {
    const std::string& name = entry.first;
    if (entry.second || usual_.contains(name)) continue;
    const auto value_in = [&](const Assigned& side) -> std::optional<std::string> {
      if (side.contains(name)) return side.at(name);
      if (given_.contains(name)) return given_.at(name);
      // configure sets the variables of its options in a way that cannot be seen.
      if (side.contains("*") || name.starts_with("enable_") || name.starts_with("with_"))
        return std::nullopt;
      return std::string(kChoiceMark);
    };
    Choice choice{check, value_in(yes), value_in(no)};
    if (!choice.yes || !choice.no) continue;
    entry.second = fmt::format("{}{}", kChoiceMark, choices_.size());
    choices_.push_back(std::move(choice));
  }
}

const ShellValues::Choice* ShellValues::choice_of(const std::optional<std::string>& value) const {
  if (!value || !value->starts_with(kChoiceMark)) return nullptr;
  const auto index = parse_integer(value->substr(1));
  return index && std::cmp_less(*index, choices_.size()) ? &choices_.at(static_cast<size_t>(*index))
                                                         : nullptr;
}

// Makes each choice that `branch` decides.
std::optional<std::string> ShellValues::chosen(std::optional<std::string> value) const {
  while (const Choice* choice = choice_of(value)) {
    const auto outcome = std::ranges::find(branch, choice->check, &Outcome::check);
    if (outcome == branch.end()) break;
    value = outcome->yes ? choice->yes : choice->no;
  }
  return value;
}

std::optional<size_t> ShellValues::open_check(std::string_view text) const {
  for (const auto& name : shell_variables_in(text)) {
    if (!assigned.contains(name)) continue;
    if (const Choice* choice = choice_of(chosen(assigned.at(name)))) return choice->check;
  }
  return std::nullopt;
}

// The expansion of a variable that holds a result. configure is taken to start without a cache.
std::optional<std::string> ShellValues::result_value(const std::string& name,
                                                     std::string_view modifier) {
  if (!assigned.contains(name) && assigned.contains("*")) return std::nullopt;
  auto value = assigned.contains(name) ? chosen(assigned.at(name)) : std::string(kChoiceMark);
  if (!value || choice_of(value) != nullptr || (in_condition_ && contains(*value, "\2")))
    return std::nullopt;
  const bool is_set = *value != kChoiceMark;
  if (modifier.starts_with('+')) return is_set ? expand_word(modifier.substr(1)) : "";
  if (modifier.starts_with('-')) return is_set ? value : expand_word(modifier.substr(1));
  if (!modifier.empty()) return std::nullopt;
  return is_set ? *value : "";
}

// Reads `$NAME`, `${NAME}` or `${NAME-default}`, and leaves `at` on its last character.
std::optional<std::string> ShellValues::variable(std::string_view text, size_t& at) {
  const bool braced = text.substr(at).starts_with("${");
  const size_t start = at + (braced ? 2 : 1);
  const std::string name(leading_name(text.substr(start)));
  const size_t end = braced ? text.find('}', at) : start + name.size() - 1;
  last_unknown = name.empty() ? "a command or a parameter" : "$" + name;
  if (!is_identifier(name) || end == std::string_view::npos) return std::nullopt;
  const auto modifier = text.substr(start + name.size(), braced ? end - start - name.size() : 0);
  const auto found = assigned.find(name);
  const auto usual = usual_.find(name);
  at = end;
  if (fixed_.contains(name))
    return in_condition_ || (!modifier.empty() && modifier != "-") ? std::nullopt
                                                                   : std::optional(fixed_.at(name));
  // Autoconf's own functions set cache variables unseen, so only AC_CACHE_CHECK's test for one
  // that was never assigned is decided.
  if (found == assigned.end()
          ? is_cache_variable(name) && modifier.starts_with('+') && !given_.contains(name)
          : choice_of(found->second) != nullptr)
    return result_value(name, modifier);
  // AC_ARG_ENABLE tests ${NAME+set} to see whether its option was given. By default it was not.
  if (usual != usual_.end() && found == assigned.end() && !given_.contains(name)) {
    if (modifier.starts_with('+')) return "";
    if (modifier.starts_with('-')) return std::string(modifier.substr(1));
  }
  if (modifier.starts_with('+') && given_.contains(name)) return expand_word(modifier.substr(1));
  if (!modifier.empty() && !modifier.starts_with('-')) return std::nullopt;
  if (const auto given = given_.find(name); given != given_.end())
    return found == assigned.end() ? given->second : found->second.value_or(given->second);
  if (usual != usual_.end() && found != assigned.end() &&
      (found->second || usual->second.may_be_assumed)) {
    const std::string value = found->second.value_or(usual->second.value);
    assumptions.insert(name + "=" + value);
    return value;
  }
  if (in_condition_) return std::nullopt;
  if (found != assigned.end()) return found->second;
  if (modifier.empty() || assigned.contains("*")) return std::nullopt;
  return std::string(modifier.substr(1));
}

std::optional<std::string> ShellValues::expand(std::string_view text, bool is_word) {
  std::string result;
  char quote = is_word ? '\0' : '"';
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const std::string_view after = text.substr(at + 1, 1);
    if (is_word && (c == '"' || c == '\'') && (quote == '\0' || quote == c)) {
      quote = quote == c ? '\0' : c;
    } else if (quote == '\'') {
      const size_t end = std::min(text.find('\'', at), text.size());
      result += text.substr(at, end - at);
      at = end - 1;
    } else if (c == '\\' && !after.empty() &&
               (quote == '\0' || contains(is_word ? "$`\\\n\"" : "$`\\\n", after))) {
      if (text[++at] != '\n') result += text[at];
    } else if (c == '`') {
      last_unknown = "a command";
      return std::nullopt;
    } else if (c == '$' && !after.empty() &&
               (is_identifier_char(after[0]) || contains("{(@*#?$!-", after))) {
      const auto value = variable(text, at);
      if (!value) return std::nullopt;
      result += *value;
    } else {
      result += c;
    }
  }
  return result;
}

std::optional<std::string> ShellValues::expand_text(std::string_view text) {
  auto filled = expand(text, false);
  if (!filled || !contains(*filled, "\2")) return filled;
  last_unknown = "a folder that only a run would show";
  return std::nullopt;
}

std::optional<bool> ShellValues::test_words(const Strings& raw) {
  // Autoconf 2.69 writes `${NAME+:} false` for `test ${NAME+y}`.
  if (raw.size() == 2 && raw[0].ends_with("+:}") && raw[1] == "false")
    return test_words({"test", raw[0]});
  if (raw.size() == 1 && has(words("true false :"), raw[0])) return raw[0] != "false";
  if (raw.size() < 2 || (raw[0] != "test" && raw[0] != "[")) return std::nullopt;
  Strings operands;
  for (size_t i = 1; i < raw.size() - (raw[0] == "[" ? 1 : 0); ++i) {
    const auto word = expand_word(raw[i]);
    if (!word) return std::nullopt;
    operands.push_back(*word);
  }
  // -a binds more tightly than -o.
  bool any = false;
  bool all = true;
  for (auto first = operands.begin();; ++first) {
    const auto end = std::find_if(first, operands.end(),
                                  [](const auto& word) { return word == "-a" || word == "-o"; });
    const auto result = compare_strings({first, end});
    if (!result) return std::nullopt;
    all = all && *result;
    if (end == operands.end()) return any || all;
    if (*end == "-o") any = std::exchange(all, true) || any;
    first = end;
  }
}

// A variable that the script only assigns may also be set by `eval`, as configure's options are, or
// in a file that it reads. So only the given and the usual ones may decide.
std::optional<bool> ShellValues::holds(const ShellCommands& test) {
  if (test.size() != 1) return std::nullopt;
  if (test[0].form == ShellCommand::Form::chain) {
    std::optional<bool> result = holds(test[0].arms[0].body);
    for (size_t i = 1; i < test[0].arms.size() && result; ++i) {
      if (*result == (test[0].arms[i].text == "&&")) result = holds(test[0].arms[i].body);
    }
    return result;
  }
  in_condition_ = true;
  const auto result =
      test[0].form == ShellCommand::Form::simple ? test_words(test[0].words) : std::nullopt;
  in_condition_ = false;
  return result;
}

std::optional<bool> ShellValues::matches(const std::string& subject, const Strings& patterns) {
  if (has(patterns, "*")) return true;
  in_condition_ = true;
  const auto value = expand_word(subject);
  Strings filled;
  for (const auto& pattern : patterns) {
    if (const auto word = expand_word(pattern)) filled.push_back(*word);
  }
  in_condition_ = false;
  if (!value || filled.size() < patterns.size()) return std::nullopt;
  return std::ranges::any_of(filled, [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), value->c_str(), 0) == 0;
  });
}

}  // namespace kfeat
