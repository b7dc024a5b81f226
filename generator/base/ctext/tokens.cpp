#include "base/ctext/tokens.hpp"

#include <unordered_set>

namespace kfeat {
namespace {

// An unclosed literal ends with its line.
size_t literal_size(std::string_view text) {
  size_t size = 1;
  while (size < text.size() && text[size] != text[0] && text[size] != '\n') {
    size += text[size] == '\\' ? 2 : 1;
  }
  return std::min(size + 1, text.size());
}

}  // namespace

std::string_view CLexer::rest() {
  while (!rest_.empty()) {
    // Most tokens follow a single space, or nothing.
    if (rest_[0] > ' ' && rest_[0] != '/' && rest_[0] != '\\') break;
    size_t skip = 0;
    if (rest_[0] == ' ' || (rest_[0] >= '\t' && rest_[0] <= '\r') || rest_.starts_with("\\\n")) {
      skip = 1;
    } else if (rest_.starts_with("//")) {
      skip = std::min(rest_.find('\n'), rest_.size());
      while (skip < rest_.size() && rest_[skip - 1] == '\\') {
        skip = std::min(rest_.find('\n', skip + 1), rest_.size());
      }
    } else if (rest_.starts_with("/*")) {
      const size_t end = rest_.find("*/", 2);
      if (end != std::string_view::npos) skip = end + 2;
    }
    if (skip == 0) break;
    rest_.remove_prefix(skip);
  }
  return rest_;
}

std::string_view CLexer::next() {
  if (rest().empty()) return {};
  size_t size = 1;
  if (is_identifier_char(rest_[0])) {
    while (size < rest_.size() && is_identifier_char(rest_[size])) ++size;
  } else if (rest_[0] == '"' || rest_[0] == '\'') {
    size = literal_size(rest_);
  } else if (rest_.starts_with("...")) {
    size = 3;
  } else if (rest_.starts_with("->") || rest_.starts_with("##")) {
    size = 2;
  }
  const std::string_view token = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return token;
}

Tokens c_tokens(std::string_view text) {
  Tokens tokens;
  CLexer lexer(text);
  for (auto token = lexer.next(); !token.empty(); token = lexer.next()) tokens.push_back(token);
  return tokens;
}

bool is_opener(std::string_view token) {
  return token.size() == 1 && (token[0] == '(' || token[0] == '[' || token[0] == '{');
}

bool is_closer(std::string_view token) {
  return token.size() == 1 && (token[0] == ')' || token[0] == ']' || token[0] == '}');
}

size_t closing_bracket(const Tokens& tokens, size_t open) {
  int depth = 0;
  for (size_t i = open; i < tokens.size(); ++i) {
    if (is_opener(tokens[i])) ++depth;
    if (is_closer(tokens[i]) && --depth == 0) return i;
  }
  return tokens.size();
}

bool is_balanced(const Tokens& tokens) {
  std::string expected;
  for (const auto token : tokens) {
    if (is_opener(token)) {
      expected += ")]}"[std::string_view("([{").find(token)];
    } else if (is_closer(token)) {
      if (!expected.ends_with(token)) return false;
      expected.pop_back();
    }
  }
  return expected.empty();
}

std::vector<Tokens> call_arguments(const Tokens& tokens, size_t open) {
  const size_t close = closing_bracket(tokens, open);
  std::vector<Tokens> arguments(close > open + 1 ? 1 : 0);
  int depth = 0;
  for (size_t i = open + 1; i < close; ++i) {
    if (is_opener(tokens[i])) ++depth;
    if (is_closer(tokens[i])) --depth;
    if (depth == 0 && tokens[i] == ",") {
      arguments.emplace_back();
    } else {
      arguments.back().push_back(tokens[i]);
    }
  }
  return arguments;
}

Arity macro_arity(std::string_view definition) {
  const auto parameters = call_arguments(c_tokens(definition.substr(0, definition.find(')'))), 0);
  const bool variadic = !parameters.empty() && has(parameters.back(), "...");
  return {static_cast<int>(parameters.size()) - (variadic ? 1 : 0), variadic};
}

bool is_tag_keyword(std::string_view token) {
  return token == "struct" || token == "union" || token == "enum";
}

const Strings& c_keywords() {
  static const Strings list = words(
      "alignas alignof asm auto bool break case char const constexpr continue default do double "
      "else enum extern false float for goto if inline int long nullptr register restrict return "
      "short signed sizeof static static_assert struct switch thread_local true typedef typeof "
      "typeof_unqual union unsigned void volatile while _Alignas _Alignof _Atomic _Bool _Complex "
      "_Generic _Noreturn _Static_assert _Thread_local __alignof __alignof__ __asm __asm__ "
      "__attribute __attribute__ __auto_type __const __const__ __extension__ __inline __inline__ "
      "__int128 __label__ __restrict __restrict__ __signed __signed__ __thread __typeof "
      "__typeof__ __typeof_unqual__ __volatile __volatile__");
  return list;
}

bool is_c_keyword(std::string_view token) {
  static const std::unordered_set<std::string_view> keywords(c_keywords().begin(),
                                                             c_keywords().end());
  return keywords.contains(token);
}

}  // namespace kfeat
