#include "base/ctext/macro_calls.hpp"

#include "base/ctext/tokens.hpp"

namespace kfeat {
namespace {

bool is_declarator_or_member(const Tokens& tokens, size_t at) {
  if (at == 0) return false;
  const std::string_view before = tokens[at - 1];
  return before == "." || before == "->" ||
         (is_identifier(before) &&
          !has(Tokens{"return", "else", "do", "sizeof", "__extension__"}, before));
}

Call read_call(const Tokens& tokens, size_t name) {
  const auto arguments = call_arguments(tokens, name + 1);
  return {std::string(tokens[name]), static_cast<int>(arguments.size()), has(arguments, Tokens())};
}

}  // namespace

std::vector<Call> calls_in(std::string_view expansion, bool without_arguments) {
  const Tokens tokens = c_tokens(expansion);
  std::vector<Call> calls;
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    if (!is_identifier(tokens[i]) || tokens[i + 1] != "(") continue;
    const size_t close = closing_bracket(tokens, i + 1);
    if (tokens[i].starts_with("__attribute")) i = close;
    if (i == close || close == tokens.size() || is_c_keyword(tokens[i]) ||
        tokens[i].starts_with("__builtin_") || is_declarator_or_member(tokens, i)) {
      continue;
    }
    const std::string_view whole(tokens[i].begin(), tokens[close].end());
    if (without_arguments || contains(whole, kPlaceholder)) calls.push_back(read_call(tokens, i));
  }
  return calls;
}

}  // namespace kfeat
