#include "import/checks/test_program.hpp"

#include "base/binary/module_file.hpp"
#include "base/ctext/directives.hpp"
#include "base/ctext/includes.hpp"

namespace kfeat {
namespace {

// Whether the condition is surely false, because it needs one of the `undefined` macros.
bool needs_undefined(const Directive& directive, const Strings& undefined) {
  Tokens condition = directive.arguments;
  if (directive.keyword == "ifdef") return condition.size() == 1 && has(undefined, condition[0]);
  std::erase_if(condition, [](auto token) { return token == "(" || token == ")"; });
  return directive.keyword == "if" && condition.size() >= 2 && condition[0] == "defined" &&
         has(undefined, condition[1]) && (condition.size() == 2 || condition[2] == "&") &&
         !has(condition, "|") && !has(condition, "?");
}

// The program's lines, without the `#if` groups that have one branch and are surely not compiled.
std::vector<std::string_view> live_lines(std::string_view program, const Strings& undefined) {
  const auto all = lines(program);
  const auto directives = read_directives(program);
  std::vector<std::string_view> live;
  size_t next = 0;  // The first line that is neither kept nor dropped yet.
  for (const auto& directive : directives) {
    const size_t first = directive.line - 1;
    if (first < next || !directive.branch_end || !needs_undefined(directive, undefined)) continue;
    const Directive& end = directives[*directive.branch_end];
    // The line must stay if a comment ends on it.
    if (end.keyword != "endif" || CLexer(all[first]).next() != "#") continue;
    while (next < first) live.push_back(all[next++]);
    next = end.last_line;
  }
  while (next < all.size()) live.push_back(all[next++]);
  return live;
}

// The program without dead `#if` groups, and without lines such as MODULE_AUTHOR that only describe
// the module. Sets `gpl` from its MODULE_LICENSE.
std::string without_boilerplate(std::string_view program, const Strings& undefined, bool& gpl) {
  std::string kept;
  for (const auto text : live_lines(program, undefined)) {
    const Tokens line = c_tokens(text);
    // Which licence a macro stands for cannot be told here, so such a line stays.
    const bool describes =
        line.size() > 4 && closing_bracket(line, 1) == line.size() - 2 && line.back() == ";" &&
        has(Tokens{"MODULE_LICENSE", "MODULE_AUTHOR", "MODULE_DESCRIPTION", "MODULE_VERSION"},
            line[0]) &&
        (line[0] != "MODULE_LICENSE" || line[2].starts_with('"'));
    if (describes && line[0] == "MODULE_LICENSE")
      gpl = is_gpl_compatible(replace_all(line[2], "\"", ""));
    if (!describes) kept.append(text).append("\n");
  }
  return kept;
}

// The text without the indentation that all its lines share, and without runs of empty lines.
std::string dedent(std::string_view text) {
  const auto all = lines(text);
  std::optional<std::string_view> margin;
  for (const auto line : all) {
    // Directives often stand further left than the code around them.
    if (trim(line).empty() || trim(line).starts_with('#') || trim(line) == ";") continue;
    const std::string_view own = line.substr(0, line.find_first_not_of(" \t"));
    while (margin && !own.starts_with(*margin)) margin->remove_suffix(1);
    margin = margin.value_or(own);
  }
  std::string result;
  for (auto line : all) {
    if (trim(line).empty() && result.ends_with("\n\n")) continue;
    const bool indented = margin && line.starts_with(*margin) && !trim(line).empty();
    result.append(indented ? line.substr(margin->size()) : trim(line)).append("\n");
  }
  return std::string(trim(result));
}

bool is_in_directive(std::string_view text, std::string_view token) {
  return std::ranges::any_of(read_directives(text), [&](const Directive& directive) {
    return directive.text.begin() <= token.begin() && token.begin() < directive.text.end();
  });
}

// Moves the body of a last function `int NAME(void)` from the prelude into the code.
void take_last_function(Question& question) {
  const std::string text = question.prelude;
  Tokens tokens = c_tokens(text);
  while (!tokens.empty() && tokens.back() == ";") tokens.pop_back();
  if (tokens.empty() || tokens.back() != "}" || !is_balanced(tokens)) return;
  size_t open = 0;
  while (closing_bracket(tokens, open) != tokens.size() - 1 || tokens[open] != "{") {
    open = is_opener(tokens[open]) ? closing_bracket(tokens, open) + 1 : open + 1;
    if (open >= tokens.size()) return;
  }
  size_t first = open;
  while (first > 0 && tokens[first - 1] != ";" && tokens[first - 1] != "}" &&
         !is_in_directive(text, tokens[first - 1]))
    --first;
  Strings head(tokens.begin() + static_cast<long>(first), tokens.begin() + static_cast<long>(open));
  const auto name = std::ranges::find(head, "(");
  if (name == head.begin() || name == head.end()) return;
  // A name that is used elsewhere, even in a prototype, must stay.
  if (std::ranges::count(tokens, *std::prev(name)) > 1) return;
  const bool is_main = *std::prev(name) == "main";
  head.erase(std::prev(name));
  const std::string shape = join(head, " ");
  const bool unused = shape == "static int __maybe_unused ( void )";
  if (!unused && !(is_main && shape == "int ( void )")) return;

  // kfeat appends `return 0;` itself, and a statement that is already ended needs no lone `;`.
  size_t end = tokens.size() - 1;
  if (end - open > 3 && tokens[end - 3] == "return" && tokens[end - 2] == "0") end -= 3;
  if (tokens[end - 1] == ";" && (tokens[end - 2] == ";" || end - 2 == open) &&
      !is_in_directive(text, tokens[end - 2]) &&
      std::count(tokens[end - 2].end(), tokens[end - 1].begin(), '\n') > 0)
    --end;
  question.emit = !unused;
  question.code = dedent({tokens[open].end(), tokens[end].begin()});
  question.prelude.resize(static_cast<size_t>(tokens[first].data() - text.data()));
}

}  // namespace

Question question_of_program(std::string_view program, const Strings& undefined) {
  Question question{.kind = Kind::code, .own_stack = true, .header_errors_are_no = true};
  // A comment at the very top comes from the project's wrapper, and is the same in every check.
  question.prelude = without_boilerplate(CLexer(program).rest(), undefined, question.gpl);
  take_last_function(question);
  for (const auto& name : take_leading_includes(question.prelude))
    append_new(question.own_includes, name);
  question.prelude = dedent(question.prelude);
  // linux/module.h and linux/kernel.h give the same in either order.
  Strings& includes = question.own_includes;
  const auto module_h = std::ranges::find(includes, "linux/module.h");
  question.bare = module_h == includes.end() ||
                  std::any_of(includes.begin(), module_h,
                              [](const auto& name) { return name != "linux/kernel.h"; });
  if (!question.bare) includes.erase(module_h);
  return question;
}

void decide_with_flags(Question& question, const Strings& flags) {
  question.werror = true;
  question.cflags.clear();
  for (const auto& flag : flags) {
    // kfeat puts -Werror first, so one that must override an earlier flag stays where it is.
    const bool moves = flag == "-Werror" && !has(question.cflags, "-Wno-error");
    question.adds_werror = question.adds_werror || moves;
    if (!moves) question.cflags.push_back(flag);
  }
}

std::vector<DefinitionLine> definition_lines(std::string_view text) {
  std::vector<DefinitionLine> found;
  const std::string unescaped = replace_all(text, "\\n", "\n");
  for (const auto line : lines(unescaped)) {
    const auto parts = split(line, '#');
    for (size_t i = 1; i < parts.size(); ++i) {
      const Strings all = words(parts[i]);
      if (all.size() < 2 || !has(words("define cmakedefine cmakedefine01"), all[0])) continue;
      std::string macro = all[1].substr(0, all[1].find('('));
      std::erase_if(macro, [](char c) { return c == '"' || c == '\''; });
      found.push_back({macro, join(all, " ")});
    }
  }
  return found;
}

std::string usual_program(std::string_view prelude, std::string_view code) {
  return fmt::format("#include <linux/module.h>\n{}\nint main(void)\n{{\n{}\n;\nreturn 0;\n}}\n",
                     prelude, code);
}

}  // namespace kfeat
