#include "import/checks/survey.hpp"

#include "base/ctext/tokens.hpp"
#include "base/support/json.hpp"
#include "engine/probe/pack_file.hpp"
#include "engine/probe/pack_writer.hpp"

namespace kfeat {
namespace {

// Whether the two branches need opposite results of some check, so that at most one is taken.
bool excludes(const Branch& a, const Branch& b) {
  return std::ranges::any_of(a, [&](Outcome one) { return has(b, Outcome{one.check, !one.yes}); });
}

// Macros by which a C file changes what the kernel's headers give it.
bool steers_headers(const std::string& macro) {
  static const Strings kNames = words(
      "DEBUG VERBOSE_DEBUG DYNAMIC_DEBUG_MODULE pr_fmt dev_fmt MODULE MODULE_PARAM_PREFIX "
      "KBUILD_MODNAME KBUILD_BASENAME DEFAULT_SYMBOL_NAMESPACE DISABLE_BRANCH_PROFILING "
      "CREATE_TRACE_POINTS NOTRACE __KERNEL__ __ASSEMBLY__ __CHECKER__ __GENKSYMS__ __NO_FORTIFY "
      "__DISABLE_EXPORTS __EXPORTED_HEADERS__");
  return has(kNames, macro);
}

// Why a pack cannot hold this check; empty if it can.
std::string why_not_a_probe(const Check& check) {
  if (!is_utf8(check.prelude + check.code + check.subject)) return "its text is not UTF-8";
  for (const auto& flag : check.cflags) {
    if (contains_any(flag, {"$", "\"", "'", "\\"}) || flag.starts_with("-I") ||
        flag.starts_with("-i"))
      return fmt::format("its flag {} is for make or the shell to read, or names a file", flag);
  }
  if (contains(replace_all(check.prelude + check.code, " ", ""), "#include\""))
    return "it includes a file by a path of the project's";
  Probe probe = check;
  probe.name = "CHECK";
  try {
    parse_pack_file(table_text(probe), "", "");
  } catch (const Error& error) {
    const std::string message = first_line(error.what());
    return message.substr(message.find(": ") + 2);
  }
  return "";
}

}  // namespace

Survey::Survey(ProjectChecks& project) : project_(project) {
  for (const auto& action : project.actions) {
    if (action.type == Action::Type::define) defines[action.name()].push_back(&action);
  }
  // A definition that configure never gets to is ignored, unless the macro has no other.
  for (auto& [name, places] : defines) {
    if (std::ranges::any_of(places, &Action::reached))
      std::erase_if(places, [](const Action* action) { return !action->reached; });
  }
  // A check sees only macros that come before it, so one pass in order settles them all.
  std::vector<Check*> order;
  order.reserve(project.checks.size());
  for (auto& check : project.checks) order.push_back(&check);
  std::ranges::stable_sort(order, {}, &Check::actions_seen);
  for (Check* check : order) {
    if (check->obstacle.empty()) find_seen_macros(*check);
    if (check->obstacle.empty()) check->obstacle = why_not_a_probe(*check);
  }
}

bool Survey::is_about_kernel(const std::string& macro) const {
  return std::ranges::any_of(defines.at(macro), [](const Action* action) {
    return !action->branch.empty() || !action->obstacle.empty();
  });
}

std::string Survey::obstacle(const Action& action) const {
  for (const auto& outcome : action.branch) {
    const Check& check = project_.checks[outcome.check];
    if (action.obstacle.empty() && !check.obstacle.empty())
      return fmt::format("the check at {} cannot be asked: {}", check.place, check.obstacle);
  }
  return action.obstacle;
}

std::optional<LeftOut> Survey::obstacle(const std::string& macro) const {
  const Actions& places = defines.at(macro);
  for (const Action* action : places) {
    std::string reason = obstacle(*action);
    const auto conflicts = [&](const Action* other) {
      return (other->macro != action->macro || other->value != action->value) &&
             !excludes(other->branch, action->branch);
    };
    if (reason.empty() && action->branch.empty()) reason = "it is also defined outside any check";
    if (reason.empty() && std::ranges::any_of(places, conflicts))
      reason = "it may be defined twice, with different values";
    if (reason.empty() && (!is_identifier(macro) || !is_utf8(action->value) ||
                           (action->is_flag() && is_c_keyword(macro))))
      reason = "a pack cannot hold its name or its value";
    if (!reason.empty()) return LeftOut{action->place, macro, reason, true};
  }
  return std::nullopt;
}

void Survey::find_seen_macros(Check& check) const {
  const std::string text = check.prelude + "\n" + check.code;
  const auto is_earlier = [&](const Action* action) {
    return action->reached && !action->hidden &&
           action < project_.actions.data() + check.actions_seen;
  };
  for (const auto& [name, places] : defines) {
    if (!steers_headers(name) || std::ranges::none_of(places, is_earlier)) continue;
    check.obstacle =
        fmt::format("the kernel's headers read {}, as defined at {}", name, places[0]->place);
    return;
  }
  for (const auto token : c_tokens(text)) {
    const auto found = defines.find(std::string(token));
    if (found == defines.end() || std::ranges::none_of(found->second, is_earlier)) continue;
    const auto& [name, places] = *found;
    // Autoconf's own tests define such words as `inline` and `size_t`, for compilers that lack
    // them.
    if (!is_about_kernel(name) && (is_c_keyword(name) || name.ends_with("_t"))) continue;
    if (!std::ranges::all_of(places, is_earlier) || obstacle(name)) {
      check.obstacle = fmt::format("its C uses {}, as defined at {}", name, places[0]->place);
      return;
    }
    append_new(check.sees, name);
  }
}

}  // namespace kfeat
