#include "engine/query/query.hpp"

#include "base/support/hash.hpp"
#include "engine/query/source.hpp"

namespace kfeat {

const Strings& includes_of(const Query& query) {
  return std::visit([](const auto& held) -> const Strings& { return held.includes; }, query);
}

std::string key_of(const Query& query) {
  return digest_of(query);
}

CheckQuery parameters_query(const Strings& includes, const std::string& name) {
  return {.includes = includes,
          .statements = must_be_function(name),
          .read = CheckQuery::Read::parameters,
          .subject = name,
          .needs = plain_names(name),
          .expected = {ExpectedDeclaration::Role::function, name}};
}

// A compiler may know keywords, and names that start with an underscore, without any header.
Strings plain_names(std::string_view text) {
  Strings names;
  const Tokens tokens = c_tokens(text);
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (is_opener(tokens[i])) {
      i = closing_bracket(tokens, i);
    } else if (is_identifier(tokens[i]) && tokens[i][0] != '_' && !is_c_keyword(tokens[i])) {
      names.emplace_back(tokens[i]);
    }
  }
  return names;
}

}  // namespace kfeat
