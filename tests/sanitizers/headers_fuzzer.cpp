// The readers of preprocessed C. They see headers before the compiler has accepted them.
#include "base/ctext/header_summary.hpp"
#include "base/ctext/includes.hpp"
#include "base/ctext/macro_calls.hpp"
#include "base/ctext/preprocessed.hpp"
#include "engine/query/prediction.hpp"
#include "fuzz.hpp"

void kfeat::fuzz(std::string_view input) {
  const HeaderSummary summary(std::string(input) + "\nint last_name;\n");
  require(summary.mentions("last_name"), "no text hides a name that follows it");
  std::string text(input);
  take_leading_includes(text);
  leaves_pragma_in_force(input);
  calls_in(input, true);

  using Role = ExpectedDeclaration::Role;
  const HeaderIndex unit{std::string(input)};
  for (const auto& [name, declared] : unit.declared) {
    unit.spell(declared.span);
    for (const auto& member : unit.members(declared)) {
      unit.spell(member.span);
      predict_failure({Role::type, name, std::string(member.name) + ".x"}, unit);
    }
  }
  for (const auto& entry : unit.macros) {
    const std::string name(entry.first);
    summary.macros().arity(name);
    likely_callees(name, unit);
    for (const Role role : {Role::function, Role::type, Role::integer})
      predict_failure({role, name}, unit);
  }
}
