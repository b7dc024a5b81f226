#include "import/autoconf/header_text.hpp"

#include "import/checks/test_program.hpp"

namespace kfeat {

Strings macros_printed(const ShellCommand& command, const std::string& output) {
  const Strings& all = command.words;
  if (all.empty() || output.ends_with(".c") ||
      contains_any(output, {"conftest", "$CONFIG_STATUS", "/dev/null"}))
    return {};
  Strings macros;
  if (has(words("echo printf cat $echo $as_echo $as_echo_n"), lower_case(all[0]))) {
    std::string text = join(all, " ");
    for (const auto& document : command.documents) text += "\n" + document->text;
    for (const auto& definition : definition_lines(text)) append_new(macros, definition.macro);
  }
  if (macros.empty() && output.ends_with("confdefs.h"))
    macros.push_back(fmt::format("`{}`", join(words(join(all, " ")), " ")));
  return macros;
}

void add_template_macros(const MarkedScript& marked, const MarkPlaces& places,
                         std::vector<Action>& actions) {
  for (const auto& mark : marked.marks) {
    if (mark.kind != "verbatim" || !places.is_projects_own(mark)) continue;
    const std::string& text = mark.field(0);
    const auto used = std::ranges::find_if(actions, [&](const Action& action) {
      return (!action.branch.empty() || !action.obstacle.empty()) && !action.macro.empty() &&
             has_whole_word(text, action.name());
    });
    const std::string obstacle =
        used == actions.end() ? "" : "it is in text of the header that uses " + used->name();
    // Such a text may also take a result back.
    for (const auto& found :
         definition_lines(obstacle.empty() ? text : replace_all(text, "undef", "define"))) {
      actions.push_back(
          {.macro = found.macro, .place = places.of(mark, found.macro), .obstacle = obstacle});
    }
  }
  for (const auto& mark : marked.marks) {
    if (mark.kind != "template" || !places.is_projects_own(mark)) continue;
    const std::string macro(trim(mark.field(0)));
    if (!is_identifier(macro) || std::ranges::find(actions, macro, &Action::name) != actions.end())
      continue;
    actions.push_back({.macro = macro,
                       .place = places.of(mark, macro),
                       .obstacle = "AH_TEMPLATE names it, but no definition of it can be seen"});
  }
}

}  // namespace kfeat
