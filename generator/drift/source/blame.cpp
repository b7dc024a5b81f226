#include "drift/source/blame.hpp"

#include "drift/source/side.hpp"

namespace kfeat {
namespace {

// How well a change explains an error. Only the changes that explain it best are blamed.
enum class Fit { none, retyped_in_call, retyped_on_line, gone_in_call, gone_on_line, named };

bool touches(const BuildError& error, const Strings& places) {
  return has(places, error.place()) ||
         std::ranges::any_of(error.expanded_at, [&](const auto& at) { return has(places, at); });
}

// The change's own name, and that of the function to which it forwards.
Strings names_of(const Drift& change) {
  Strings names = {change.name};
  for (const auto* side : {&change.before, &change.after}) {
    for (const auto& declaration : *side) append_new(names, declaration.name);
  }
  return names;
}

bool names_change(const std::string& message, const Drift& change, bool near) {
  if (change.entity == Subject::header)
    return contains(message, " " + change.name + ": ") || quotes(message, change.name);
  const bool retyped = change.kind == DriftKind::type;
  if (retyped && !near) return false;
  if (retyped && contains(message, "'" + change.new_type + "'")) return true;
  if (!change.member.empty())
    return quotes(message, last_step(change.member)) && (near || quotes(message, change.name));
  if (change.entity == Subject::type) return quotes(message, change.name);
  return std::ranges::any_of(names_of(change), [&](const std::string& name) {
    return quotes(message, name) || contains(message, "macro \"" + name + "\"");
  });
}

// Such an error is about the name that it quotes, whatever else stands on its line.
bool is_about_a_name(const std::string& message) {
  return contains_any(message, {"undeclared", "implicit declaration", "no member named",
                                "unknown field", "unknown type name", "No such file", "not found",
                                "=unused", "-Wunused", "=missing-", "-Wmissing-"});
}

Fit fit_of(const BuildError& error, const Drift& change) {
  if (change.kind == DriftKind::lost_export) return Fit::none;
  const bool on_line = touches(error, change.uses);
  const bool in_call = touches(error, change.call_lines);
  if (names_change(error.message, change, on_line || in_call)) return Fit::named;
  if (is_about_a_name(error.message) || (!on_line && !in_call)) return Fit::none;
  if (change.kind == DriftKind::type) return on_line ? Fit::retyped_on_line : Fit::retyped_in_call;
  return on_line ? Fit::gone_on_line : Fit::gone_in_call;
}

void add_error(Drift& change, const BuildError& error) {
  change.breaks = true;
  add_once(change.errors, error);
}

}  // namespace

bool blame_compile_error(const BuildError& error, std::vector<Drift>& changes) {
  Fit best = Fit::none;
  for (const auto& change : changes) best = std::max(best, fit_of(error, change));
  if (best == Fit::none) return false;
  for (auto& change : changes) {
    if (fit_of(error, change) == best) add_error(change, error);
  }
  return true;
}

bool blame_link_error(const std::string& symbol, const BuildError& error,
                      std::vector<Drift>& changes) {
  bool blamed = false;
  for (auto& change : changes) {
    if (!change.member.empty() || !has(names_of(change), symbol)) continue;
    add_error(change, error);
    blamed = true;
  }
  return blamed;
}

}  // namespace kfeat
