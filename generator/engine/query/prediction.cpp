#include "engine/query/prediction.hpp"

namespace kfeat {
namespace {

constexpr size_t kMostMacros = 64;

// The name, past the macros that only stand for another name.
std::string_view past_aliases(std::string_view name, const HeaderIndex& index) {
  for (size_t step = 0; step < kMostMacros; ++step) {
    const Declared* macro = index.find_macro(name);
    if (macro == nullptr || !is_identifier(trim(macro->definition))) break;
    name = trim(macro->definition);
  }
  return name;
}

const Declared* find(std::string_view name, const HeaderIndex& index) {
  return index.find(std::string(past_aliases(name, index)));
}

bool declares(std::string_view name, Entity kind, const HeaderIndex& index) {
  const Declared* found = find(name, index);
  return found != nullptr && found->kind == kind;
}

bool is_type(std::string_view name, const HeaderIndex& index) {
  return declares(name, Entity::tag, index) || declares(name, Entity::type_name, index) ||
         (is_c_keyword(split(name, ' ').back()) && name != "void");
}

bool has_member(const ExpectedDeclaration& expected, const HeaderIndex& index) {
  const Declared* type = find(expected.name, index);
  if (type == nullptr) return false;
  const MemberWalk walk = index.walk_members(*type, expected.member);
  return walk.missing.empty() || walk.alias != nullptr;
}

// `budget` is how many more macros may be opened, which also ends one that names itself.
bool is_integer(std::string_view expression, const HeaderIndex& index, size_t& budget) {
  const Tokens tokens = c_tokens(expression);
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view token = tokens[i];
    const std::string_view next = i + 1 < tokens.size() ? tokens[i + 1] : "";
    const Declared* macro = index.find_macro(token);
    bool fits = token != "{" && token != "void" && !token.starts_with('"');
    if (token == "." || token == "->") {
      ++i;
    } else if (is_tag_keyword(token)) {
      fits = is_type(fmt::format("{} {}", token, next), index);
      ++i;
    } else if (macro != nullptr && macro->definition.starts_with('(')) {
      fits = next == "(";
      i = closing_bracket(tokens, i + 1);
    } else if (macro != nullptr && trim(macro->definition) != token) {
      fits = budget == 0 || is_integer(macro->definition, index, --budget);
    } else if (is_identifier(token) && !is_c_keyword(token) && !token.starts_with("__")) {
      fits = declares(token, Entity::enumerator, index) ||
             (tokens.size() > 1 && declares(token, Entity::type_name, index)) ||
             (has(tokens, "sizeof") && find(token, index) != nullptr);
    }
    if (!fits) return false;
  }
  return !tokens.empty();
}

}  // namespace

bool predict_failure(const ExpectedDeclaration& expected, const HeaderIndex& index) {
  using Role = ExpectedDeclaration::Role;
  const std::string& name = expected.name;
  size_t budget = kMostMacros;
  switch (expected.role) {
    case Role::function:
      return !declares(name, Entity::function, index);
    case Role::type:
      return !(expected.member.empty() ? is_type(name, index) : has_member(expected, index));
    case Role::constant:
      return index.find_macro(name) == nullptr && !declares(name, Entity::enumerator, index);
    case Role::integer:
      return !is_integer(name, index, budget);
    case Role::unknown:
      break;
  }
  return false;
}

Strings likely_callees(std::string_view macro, const HeaderIndex& index) {
  Strings callees;
  Tokens names = {macro};
  for (size_t next = 0; next < std::min(names.size(), kMostMacros); ++next) {
    const std::string name(names[next]);
    if (const Declared* found = index.find(name);
        found != nullptr && found->kind == Entity::function)
      callees.push_back(name);
    const Declared* defined = index.find_macro(name);
    for (const auto token : defined == nullptr ? Tokens() : c_tokens(defined->definition)) {
      if (is_identifier(token) && !has(names, token)) names.push_back(token);
    }
  }
  return callees;
}

}  // namespace kfeat
