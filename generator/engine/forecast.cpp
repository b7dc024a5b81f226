#include "engine/forecast.hpp"

#include <fmt/core.h>

namespace kfeat {
namespace {

constexpr size_t kMostMacros = 64;

// The name, past the macros that only stand for another name.
std::string_view past_aliases(std::string_view name, const Preprocessed& unit) {
  for (size_t step = 0; step < kMostMacros; ++step) {
    const Declared* macro = unit.find_macro(name);
    if (macro == nullptr || !is_identifier(trim(macro->definition))) break;
    name = trim(macro->definition);
  }
  return name;
}

const Declared* find(std::string_view name, const Preprocessed& unit) {
  return unit.find(std::string(past_aliases(name, unit)));
}

bool declares(std::string_view name, Entity kind, const Preprocessed& unit) {
  const Declared* found = find(name, unit);
  return found != nullptr && found->kind == kind;
}

bool is_type(std::string_view name, const Preprocessed& unit) {
  return declares(name, Entity::tag, unit) || declares(name, Entity::type_name, unit) ||
         (is_c_keyword(split(name, ' ').back()) && name != "void");
}

bool has_member(const Premise& premise, const Preprocessed& unit) {
  const Declared* type = find(premise.name, unit);
  if (type == nullptr) return false;
  Declared owner = *type;
  for (const auto step : c_tokens(premise.member)) {
    if (!is_identifier(step)) continue;
    const auto member = unit.member(owner, step);
    if (!member) {
      const Declared* macro = unit.find_macro(step);
      return macro != nullptr && !macro->definition.starts_with('(');
    }
    owner = *member;
  }
  return true;
}

// `budget` is how many more macros may be opened, which also ends one that names itself.
bool is_integer(std::string_view expression, const Preprocessed& unit, size_t& budget) {
  const Tokens tokens = c_tokens(expression);
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view token = tokens[i];
    const std::string_view next = i + 1 < tokens.size() ? tokens[i + 1] : "";
    const Declared* macro = unit.find_macro(token);
    bool fits = token != "{" && token != "void" && !token.starts_with('"');
    if (token == "." || token == "->") {
      ++i;
    } else if (is_tag_keyword(token)) {
      fits = is_type(fmt::format("{} {}", token, next), unit);
      ++i;
    } else if (macro != nullptr && macro->definition.starts_with('(')) {
      fits = next == "(";
      i = closing_bracket(tokens, i + 1);
    } else if (macro != nullptr && trim(macro->definition) != token) {
      fits = budget == 0 || is_integer(macro->definition, unit, --budget);
    } else if (is_identifier(token) && !is_c_keyword(token) && !token.starts_with("__")) {
      fits = declares(token, Entity::enumerator, unit) ||
             (tokens.size() > 1 && declares(token, Entity::type_name, unit)) ||
             (has(tokens, "sizeof") && find(token, unit) != nullptr);
    }
    if (!fits) return false;
  }
  return !tokens.empty();
}

}  // namespace

bool likely_to_compile(const Query& check, const Preprocessed& unit) {
  const Premise& premise = check.premise;
  size_t budget = kMostMacros;
  switch (premise.role) {
    case Role::function:
      return declares(premise.name, Entity::function, unit);
    case Role::type:
      return premise.member.empty() ? is_type(premise.name, unit) : has_member(premise, unit);
    case Role::constant:
      return unit.find_macro(premise.name) != nullptr ||
             declares(premise.name, Entity::enumerator, unit);
    case Role::integer:
      return is_integer(premise.name, unit, budget);
    default:
      return true;
  }
}

Strings likely_callees(std::string_view macro, const Preprocessed& unit) {
  Strings callees;
  Tokens names = {macro};
  for (size_t next = 0; next < std::min(names.size(), kMostMacros); ++next) {
    const std::string name(names[next]);
    if (const Declared* found = unit.find(name);
        found != nullptr && found->kind == Entity::function)
      callees.push_back(name);
    const Declared* defined = unit.find_macro(name);
    for (const auto token : defined == nullptr ? Tokens() : c_tokens(defined->definition)) {
      if (is_identifier(token) && !has(names, token)) names.push_back(token);
    }
  }
  return callees;
}

}  // namespace kfeat
