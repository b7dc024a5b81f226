#include "probe/spelling.hpp"

#include "ctext/tokens.hpp"

namespace kfeat {
namespace {

Error not_a(const Toml& entry, std::string_view typed, std::string_view what) {
  return entry.error(fmt::format("{}: '{}' is not {}", entry.key, typed, what));
}

bool is_open_literal(std::string_view token) {
  return (token[0] == '"' || token[0] == '\'') && (token.size() < 2 || token.back() != token[0]);
}

}  // namespace

void check_macro_name(const std::string& name, const std::string& place) {
  if (!is_identifier(name) || is_c_keyword(name) || name == "defined") {
    throw bad_input("{}: '{}' cannot name a probe, since it cannot name a C macro", place, name);
  }
}

std::string header_name(std::string_view typed, const Toml& entry) {
  std::string_view name = trim(typed);
  if (name.size() > 2 && ((name.front() == '<' && name.back() == '>') ||
                          (name.front() == '"' && name.back() == '"'))) {
    name = trim(name.substr(1, name.size() - 2));
  }
  if (name.empty() || name.find_first_of("<>\"\\, \t\r\n") != std::string_view::npos) {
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
  Tokens tokens = c_tokens(entry.string());
  if (tokens.size() == 3 && tokens[1] == "(" && tokens[2] == ")") tokens.resize(1);
  if (tokens.size() != 1 || !is_identifier(tokens[0])) throw not_a(entry, entry.text, "a C name");
  return std::string(tokens[0]);
}

std::string kconfig_name(const Toml& entry) {
  std::string_view name = trim(entry.string());
  if (name.starts_with("CONFIG_")) name.remove_prefix(7);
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
  const Tokens tokens = c_tokens(entry.string());
  std::string clean;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (has(Tokens{";", "#", "##", "\\", "_Pragma"}, tokens[i]) || is_open_literal(tokens[i])) {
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
  return clean;
}

std::string c_type(const Toml& entry) {
  std::string type = c_fragment(entry);
  // Inside typeof, the brackets may be a call's.
  if (contains(type, "typeof")) return type;
  return replace_all(replace_all(type, "( )", "()"), "()", "(void)");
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
