#include "drift/successor_clues.hpp"

#include <fmt/format.h>

#include <cstring>

namespace kfeat {
namespace {

// A macro's replacement text, or what stands between an inline function's braces. The latter is
// read from the header, where the macros that it calls are not expanded.
Tokens body_of(const Declared& entry, std::string_view header) {
  if (entry.kind == Entity::macro) {
    Tokens tokens = c_tokens(entry.definition);
    if (entry.definition.starts_with('(')) {
      const size_t skipped = std::min(closing_bracket(tokens, 0) + 1, tokens.size());
      tokens.erase(tokens.begin(), tokens.begin() + static_cast<long>(skipped));
    }
    return tokens;
  }
  const auto all = lines(header);
  const uint32_t line = entry.position.line;
  if (entry.kind != Entity::function || line == 0 || line > all.size()) return {};
  const Tokens tokens = c_tokens({all[line - 1].begin(), header.end()});
  const auto open = std::ranges::find_first_of(tokens, Tokens{"{", ";"});
  if (open == tokens.end() || *open != "{" || std::find(tokens.begin(), open, entry.name) == open)
    return {};
  const size_t close = closing_bracket(tokens, static_cast<size_t>(open - tokens.begin()));
  return {open + 1, tokens.begin() + static_cast<long>(close)};
}

bool is_c_name(std::string_view token) {
  return is_identifier(token) && !is_c_keyword(token);
}

bool is_comment_line(std::string_view line) {
  return trim(line).starts_with('*') || trim(line).starts_with("/*") ||
         trim(line).starts_with("//");
}

// The lines of `text` that `other` lacks, each as its tokens.
std::vector<Tokens> lines_only_in(std::string_view text, std::string_view other) {
  std::set<std::string_view> known;
  for (const auto line : lines(other)) known.insert(trim(line));
  std::vector<Tokens> found;
  for (const auto line : lines(text)) {
    if (!known.contains(trim(line)) && !is_comment_line(line)) found.push_back(c_tokens(line));
  }
  return found;
}

// The one name that `now` has wherever `was` has the word, if the lines are otherwise the same.
std::string_view replacement_in(const Tokens& was, const Tokens& now, std::string_view word) {
  if (was.size() != now.size()) return "";
  std::string_view found;
  for (size_t i = 0; i < was.size(); ++i) {
    if (was[i] == word && found.empty()) found = now[i];
    if (now[i] != (was[i] == word ? found : was[i])) return "";
  }
  return is_c_name(found) && found != word ? found : "";
}

// Whether the line makes use of the word, among enough other names to be recognised again.
bool is_telling_use(const Tokens& line, std::string_view word) {
  const auto at = std::ranges::find(line, word);
  if (at == line.end() || std::ranges::count_if(line, is_c_name) < 3) return false;
  if (at + 1 != line.end() && *(at + 1) == "{") return false;
  if (at == line.begin()) return true;
  // After a type or `#define`, the word is being declared. After `struct`, it is the type.
  const std::string_view previous = *(at - 1);
  return previous == "return" || is_tag_keyword(previous) ||
         (!is_identifier(previous) && previous != "*");
}

}  // namespace

std::string wrapped_name(const HeaderIndex& index, const Declared& entry, std::string_view header) {
  if (entry.kind == Entity::tag) {
    const size_t next = entry.span.last + 1;
    const Declared* alias =
        next < index.tokens.size() ? index.find(std::string(index.tokens[next])) : nullptr;
    return alias != nullptr && alias->kind == Entity::type_name ? std::string(alias->name) : "";
  }
  Tokens body = body_of(entry, header);
  if (!body.empty() && body.back() == ";") body.pop_back();
  if (!body.empty() && body[0] == "return") body.erase(body.begin());
  while (body.size() > 2 && body[0] == "(" && closing_bracket(body, 0) == body.size() - 1)
    body = {body.begin() + 1, body.end() - 1};
  if (body.empty() || !is_c_name(body[0]) || body[0] == entry.name) return "";
  const Sketch sketch = sketch_of(index, entry);
  if (body.size() == 1) return sketch.role == Sketch::Role::constant ? std::string(body[0]) : "";
  if (body[1] != "(" || closing_bracket(body, 1) != body.size() - 1) return "";
  // `test_bit(FLAG, &x->flags)` is how the old function worked, and is no successor to it.
  const bool same_arguments = std::ranges::all_of(body.begin() + 2, body.end(), [&](auto token) {
    const size_t start = std::min(token.find_first_not_of('_'), token.size());
    return has(Tokens{"(", ")", ","}, token) || has(sketch.parameters, token.substr(start));
  });
  const bool is_kin =
      name_likeness(entry.name, body[0]) >= (sketch.parameters.size() >= 3 ? 0.3 : 0.5);
  return sketch.role == Sketch::Role::call && (same_arguments || is_kin) ? std::string(body[0])
                                                                         : "";
}

Strings replacements_in_lines(std::string_view word, std::string_view before,
                              std::string_view after) {
  const std::vector<Tokens> added = lines_only_in(after, before);
  Strings found;
  for (const auto& line : lines_only_in(before, after)) {
    if (!is_telling_use(line, word)) continue;
    std::set<std::string_view> names;
    for (const auto& other : added) names.insert(replacement_in(line, other, word));
    names.erase("");
    if (names.size() == 1) found.emplace_back(*names.begin());
  }
  return found;
}

std::string describe_replacement(const Strings& replacements, const std::string& name) {
  return fmt::format("it has taken the old one's place in {} of the headers' own code",
                     count_of(static_cast<size_t>(std::ranges::count(replacements, name)), "line"));
}

std::string majority(const Strings& votes) {
  for (const auto& vote : votes) {
    if (static_cast<size_t>(std::ranges::count(votes, vote)) * 2 > votes.size()) return vote;
  }
  return "";
}

void add_longer_names(std::string_view word, std::string_view text, std::set<std::string>& names) {
  if (memmem(text.data(), text.size(), word.data(), word.size()) == nullptr) return;
  const std::string inner = fmt::format("_{}_", word);
  for (const auto& name : identifiers_in(text)) {
    if (name != word && contains("_" + name + "_", inner)) names.insert(name);
  }
}

std::string advised_name(std::string_view header, uint32_t line) {
  const auto all = lines(header);
  if (line == 0 || line > all.size()) return "";
  size_t first = line - 1;
  while (first > 0 && is_comment_line(all[first - 1])) --first;
  Strings said;
  for (size_t i = first; i < line; ++i) append(said, words(all[i]));
  std::erase(said, "*");
  if (!contains_any(lower_case(join(said, " ")), {"deprecated", "obsolete", "instead", "legacy"}))
    return "";
  for (size_t i = 0; i + 1 < said.size(); ++i) {
    if (!has(Strings{"use", "prefer"}, lower_case(said[i]))) continue;
    const std::string_view name = CLexer(said[i + 1]).next();
    // A plain word, as in "use this", is no name.
    if (is_identifier(name) && (contains(name, "_") || contains(said[i + 1], "()")))
      return std::string(name);
  }
  return "";
}

}  // namespace kfeat
