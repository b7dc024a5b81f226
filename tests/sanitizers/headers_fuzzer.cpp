// The readers of preprocessed C. They see headers before the compiler has accepted them.
#include "engine/forecast.hpp"
#include "engine/lookups.hpp"
#include "engine/macro_calls.hpp"
#include "engine/pragmas.hpp"
#include "engine/survey.hpp"
#include "fuzz.hpp"

void kfeat::fuzz(std::string_view input) {
  const std::string text = std::string(input) + "\nint last_name;\n" + survey_source({});
  const Survey survey(text);
  require(survey.mentions("last_name"), "no text hides a name that follows it");
  hidden_lookups(input);
  leaves_pragma_in_force(input);
  calls_in(input, true);

  const Preprocessed unit{std::string(input)};
  for (const auto& [name, declared] : unit.declared) {
    unit.spell(declared.span);
    for (const auto& member : unit.members(declared)) {
      unit.spell(member.span);
      likely_to_compile({.premise = {Role::type, name, std::string(member.name) + ".x"}}, unit);
    }
  }
  for (const auto& entry : unit.macros) {
    const std::string name(entry.first);
    survey.function_like_macro(name);
    likely_callees(name, unit);
    for (const Role role : {Role::function, Role::type, Role::integer})
      likely_to_compile({.premise = {role, name}}, unit);
  }
}
