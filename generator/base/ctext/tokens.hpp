#pragma once

#include <tuple>

#include "base/support/text.hpp"

namespace kfeat {

/// Cuts C text into names, numbers, literals and single punctuation marks (`->`, `##` and `...`
/// stay whole). It drops comments and knows no grammar.
class CLexer {
 public:
  explicit CLexer(std::string_view text) : rest_(text) {}
  /// The next token, a view into the text; empty at the end.
  std::string_view next();
  /// Skips white space and comments, and gives what is left.
  std::string_view rest();

 private:
  std::string_view rest_;
};

using Tokens = std::vector<std::string_view>;

/// The named parameters of a function or a macro.
struct Arity {
  int parameters = 0;
  bool variadic = false;

  bool accepts(int arguments) const {
    return variadic ? arguments >= parameters : arguments == parameters;
  }
  static auto fields(auto& self) { return std::tie(self.parameters, self.variadic); }
};

Tokens c_tokens(std::string_view text);
bool is_opener(std::string_view token);
bool is_closer(std::string_view token);
/// The index of the bracket that closes the one at `open`, or the size if none does.
size_t closing_bracket(const Tokens& tokens, size_t open);
/// Whether every bracket is closed by one of its own kind.
bool is_balanced(const Tokens& tokens);
/// The arguments of the call whose bracket is at `open`, each as its tokens.
std::vector<Tokens> call_arguments(const Tokens& tokens, size_t open);
/// The arity of a function-like macro, read from what follows its name: `(a, b, ...) body`.
Arity macro_arity(std::string_view definition);
/// `struct`, `union` or `enum`.
bool is_tag_keyword(std::string_view token);
/// Keywords of C and GNU C, up to C23.
bool is_c_keyword(std::string_view token);
const Strings& c_keywords();

}  // namespace kfeat
