#include "engine/probe/spelling.hpp"

#include "base/ctext/tokens.hpp"

namespace kfeat {
namespace {

Error not_a(const Toml& entry, std::string_view typed, std::string_view what) {
  return entry.error(fmt::format("{}: '{}' is not {}", entry.key, typed, what));
}

bool is_open_literal(std::string_view token) {
  return (token[0] == '"' || token[0] == '\'') && (token.size() < 2 || token.back() != token[0]);
}

// The size of the letter outside ASCII that starts the text, in UTF-8; 0 for anything else. What is
// left out here are the spaces, dashes, quotes and signs that come with text pasted from a page.
size_t letter_size(std::string_view text) {
  const auto byte = [&](size_t at) {
    return at < text.size() ? static_cast<unsigned char>(text[at]) : 0;
  };
  if (byte(0) < 0xC3 || (byte(1) & 0xC0) != 0x80 || byte(0) == 0xE2 || byte(0) == 0xEF ||
      text.starts_with("\xC3\x97") || text.starts_with("\xE3\x80"))
    return 0;
  return byte(0) < 0xE0 ? 2 : byte(0) < 0xF0 ? 3 : 4;
}

// Where the first control character, or the first character outside ASCII that is no letter,
// stands.
size_t find_stray(std::string_view text) {
  for (size_t at = 0; at < text.size();) {
    const auto c = static_cast<unsigned char>(text[at]);
    const size_t size = c >= 0x80 ? letter_size(text.substr(at))
                        : std::isprint(c) != 0 || std::isspace(c) != 0 ? 1
                                                                       : 0;
    if (size == 0) return at;
    at += size;
  }
  return std::string_view::npos;
}

std::string describe_stray(std::string_view text, size_t at) {
  const size_t start = text.rfind('\n', at) + 1;
  return fmt::format(
      "there is a stray character (byte 0x{:02X}) after '{}', such as a pasted no-break space, "
      "dash or quote; type it again",
      static_cast<unsigned char>(text[at]), trim(text.substr(start, at - start)));
}

// Whether the identifier at `at` stands where a declaration has its name: after a whole type, and
// not among the parameters.
bool is_declared_name(const Tokens& tokens, size_t at) {
  bool typed = false;
  for (size_t i = 0; i < at; ++i) {
    const bool groups = tokens[i] == "(" && tokens[i + 1] == "*";
    if (is_opener(tokens[i]) && !groups) i = closing_bracket(tokens, i);
    if (i >= at || (is_tag_keyword(tokens[i]) && i + 1 == at)) return false;
    typed = typed || !has(Tokens{"const", "volatile", "asmlinkage", "noinline", "notrace", "__user",
                                 "__iomem", "__rcu", "__percpu", "__must_check"},
                          tokens[i]);
  }
  return typed && is_identifier(tokens[at]) && !is_c_keyword(tokens[at]);
}

}  // namespace

void check_characters(std::string_view typed, const Toml& entry) {
  if (const size_t at = find_stray(typed); at != std::string_view::npos)
    throw entry.error(fmt::format("{}: {}", entry.key, describe_stray(typed, at)));
}

void check_c_text(std::string_view text, const std::string& file, int first_line) {
  if (find_stray(text) == std::string_view::npos) return;
  std::string_view before;
  size_t checked = 0;
  for (const auto token : c_tokens(text)) {
    const auto at = static_cast<size_t>(token.data() - text.data());
    // A message is free text to the end of its line.
    if (std::exchange(before, token) == "#" && has(Tokens{"error", "warning", "pragma"}, token))
      checked = text.find('\n', at);
    if (at < checked || token[0] == '"' || token[0] == '\'' ||
        std::isprint(static_cast<unsigned char>(token[0])) != 0)
      continue;
    checked = at + letter_size(text.substr(at));
    if (checked == at) {
      throw bad_input("{}:{}: {}", file, first_line + std::count(text.begin(), token.begin(), '\n'),
                      describe_stray(text, at));
    }
  }
}

void check_macro_name(const std::string& name, const std::string& place) {
  if (!is_identifier(name) || is_c_keyword(name) || name == "defined") {
    throw bad_input("{}: '{}' cannot name a probe, since it cannot name a C macro", place, name);
  }
}

std::string header_name(std::string_view typed, const Toml& entry) {
  check_characters(typed, entry);
  std::string_view name = trim(typed);
  if (name.size() > 2 && ((name.front() == '<' && name.back() == '>') ||
                          (name.front() == '"' && name.back() == '"'))) {
    name = trim(name.substr(1, name.size() - 2));
  }
  if (name.empty() || name.find_first_of("<>\"'`\\,;:#*?()[] \t\r\n") != std::string_view::npos) {
    throw not_a(entry, typed, "a header's name, such as rdma/ib_cm.h");
  }
  return fs::path(name).lexically_normal();
}

Strings header_names(const Toml& entry) {
  Strings names;
  for (const auto& typed : entry.strings()) names.push_back(header_name(typed, entry));
  return names;
}

std::string c_name(const Toml& entry) {
  check_characters(entry.string(), entry);
  Tokens tokens = c_tokens(entry.string());
  if (tokens.size() == 3 && tokens[1] == "(" && tokens[2] == ")") tokens.resize(1);
  if (tokens.size() != 1 || !is_identifier(tokens[0])) throw not_a(entry, entry.text, "a C name");
  return std::string(tokens[0]);
}

std::string kconfig_name(const Toml& entry) {
  std::string_view name = trim(entry.string());
  if (lower_case(std::string(name)).starts_with("config_")) name.remove_prefix(7);
  if (name.empty() || !std::ranges::all_of(name, is_identifier_char)) {
    throw not_a(entry, entry.text, "an option's name, such as CONFIG_INFINIBAND");
  }
  return fmt::format("CONFIG_{}", name);
}

std::string type_name(const Toml& entry) {
  const Strings parts = words(entry.string());
  const bool named = !parts.empty() && std::ranges::all_of(parts, is_identifier);
  const bool tagged = named && is_tag_keyword(parts[0]);
  const bool valid = tagged
                         ? parts.size() == 2
                         : named && (parts.size() == 1 || std::ranges::all_of(parts, is_c_keyword));
  if (!valid) throw not_a(entry, entry.text, "a struct, union, enum or typedef name");
  return join(parts, " ");
}

std::string member_path(const Toml& entry) {
  const Tokens tokens = c_tokens(entry.string());
  bool valid = !tokens.empty() && is_identifier(tokens[0]);
  for (size_t i = 1; valid && i < tokens.size();) {
    const bool index = tokens[i] == "[" && i + 2 < tokens.size() && tokens[i + 2] == "]" &&
                       is_identifier_char(tokens[i + 1][0]);
    valid = index || ((tokens[i] == "." || tokens[i] == "->") && i + 1 < tokens.size() &&
                      is_identifier(tokens[i + 1]));
    i += index ? 3 : 2;
  }
  if (!valid) throw not_a(entry, entry.text, "a member or a path of members, such as ops.alloc_mr");
  return join({tokens.begin(), tokens.end()}, "");
}

std::string c_fragment(const Toml& entry) {
  if (entry.type == Toml::Type::integer && entry.key == "value") return entry.text;
  check_c_text(entry.string(), entry.file, entry.line);
  const Tokens tokens = c_tokens(entry.string());
  std::string clean;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (has(Tokens{";", "#", "##", "\\", "_Pragma", "@", "`"}, tokens[i]) ||
        is_open_literal(tokens[i])) {
      throw not_a(entry, entry.text, "a single C type or expression; use 'code' for more");
    }
    if (i > 0 && tokens[i - 1].end() != tokens[i].begin()) clean += ' ';
    clean += tokens[i];
  }
  if (clean.empty()) throw entry.error(fmt::format("'{}' is empty", entry.key));
  if (!is_balanced(tokens) || std::any_of(tokens.begin(), tokens.end() - 1, [](auto token) {
        return token == "/" && token.data()[1] == '*';
      })) {
    throw entry.error(fmt::format("{}: '{}' has a bracket or comment left open", entry.key, clean));
  }
  if (contains(",=.|&/%<>?:^+-", tokens.back()) || contains(",=|/%<>?:^", tokens.front()) ||
      tokens.back() == "->")
    throw entry.error(
        fmt::format("{}: '{}' begins or ends in the middle of an expression", entry.key, clean));
  return clean;
}

std::string c_type(const Toml& entry, std::string_view name) {
  const std::string typed = c_fragment(entry);
  const Tokens tokens = c_tokens(typed);
  std::string type = typed;
  // A declaration that was copied from a header means its type. Later tokens are removed first.
  for (size_t at = tokens.size(); at-- > 0;) {
    const bool declared = is_declared_name(tokens, at);
    if ((declared && tokens[at] == name) ||
        (!contains(typed, "{") && has(Tokens{"extern", "static", "inline"}, tokens[at]) &&
         !has(Tokens(tokens.begin(), tokens.begin() + static_cast<long>(at)), "["))) {
      type.erase(static_cast<size_t>(tokens[at].data() - typed.data()), tokens[at].size());
    } else if (declared && std::islower(tokens[at][0]) != 0 && at > 0 &&
               !tokens[at - 1].starts_with("__") && std::isupper(tokens[at - 1][0]) == 0 &&
               tokens[at] != "complex") {
      throw entry.error(fmt::format("{}: '{}' is not a type; leave out the name '{}'", entry.key,
                                    typed, tokens[at]));
    }
  }
  type = trim(type);
  // Inside typeof, the brackets may be a call's.
  if (contains(type, "typeof")) return type;
  return replace_all(replace_all(type, "( )", "()"), "()", "(void)");
}

std::string device_alias(const Toml& entry) {
  check_characters(entry.string(), entry);
  std::string alias(trim(entry.string()));
  const std::string bus = alias.substr(0, alias.find(':'));
  // After "pci:", a v and a d are each followed by eight hexadecimal digits, in capitals.
  const bool small_digits =
      bus == "pci" && alias.size() >= 22 && alias[4] == 'v' && alias[13] == 'd' &&
      (alias.substr(5, 8) + alias.substr(14, 8)).find_first_of("abcdef") != std::string::npos;
  if (bus == alias || (bus != lower_case(bus) && lower_case(bus) == "pci") || small_digits ||
      alias.starts_with("pci:V"))
    throw entry.error(
        "'modalias' must be a device's alias, in its exact letter case, such as "
        "pci:v000015B3d00001017sv*");
  return alias;
}

std::vector<Condition> conditions(const Toml& entry) {
  std::vector<Condition> list;
  for (const auto& typed : entry.strings()) {
    const std::string_view text = trim(typed);
    const bool negated = text.starts_with('!');
    list.push_back({std::string(trim(text.substr(negated ? 1 : 0))), negated});
    if (!is_identifier(list.back().name)) throw not_a(entry, typed, "a probe's NAME or !NAME");
  }
  return list;
}

}  // namespace kfeat
