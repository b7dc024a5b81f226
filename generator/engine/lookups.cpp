#include "engine/lookups.hpp"

#include "support/c_tokens.hpp"

namespace kfeat {
namespace {

// The name in the "..." or <...> that opens the text.
std::string header_at(std::string_view text) {
  return std::string(text.substr(1, text.find_first_of("\">\n", 1) - 1));
}

void read_includes(std::string_view text, Lookups& found) {
  constexpr std::string_view kWord = "include";
  for (size_t at = 0; (at = text.find(kWord, at)) != std::string_view::npos; at += kWord.size()) {
    if (!trim(text.substr(0, at)).ends_with('#')) continue;
    CLexer lexer(text.substr(at, text.find('\n', at) - at));
    if (!has(Tokens{"include", "include_next"}, lexer.next())) continue;
    if (lexer.rest().starts_with('"')) {
      found.names.push_back(header_at(lexer.rest()));
    } else if (!lexer.rest().starts_with('<')) {
      found.computed_include = true;
    }
  }
}

void read_tests(std::string_view text, Lookups& found) {
  const Tokens tokens = c_tokens(text);
  const auto token = [&](size_t at) { return at < tokens.size() ? tokens[at] : ""; };
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (!tokens[i].starts_with("__has_include")) continue;
    const std::string_view before = token(i - (token(i - 1) == "(" ? 2 : 1));
    if (has(Tokens{"defined", "ifdef", "ifndef", "define", "undef"}, before)) continue;
    if (token(i + 1) == "(" && (token(i + 2) == "<" || token(i + 2).starts_with('"'))) {
      found.names.push_back(header_at({tokens[i + 2].begin(), text.end()}));
    } else {
      found.computed_test = true;
    }
  }
}

}  // namespace

Lookups hidden_lookups(std::string_view text) {
  Lookups found;
  read_includes(text, found);
  if (contains(text, "__has_include")) read_tests(text, found);
  return found;
}

}  // namespace kfeat
