#include "base/ctext/preprocessed.hpp"

#include <map>

namespace kfeat {
namespace {

// A kernel's headers define tens of thousands of macros, so only what is asked about is kept.
std::string macro_lines(std::string_view text) {
  std::string kept;
  for (const auto raw : lines(text)) {
    if (raw.starts_with("# ")) continue;
    const OutputLine line = read_output_line(raw);
    if (line.kind != OutputLine::Kind::define && line.kind != OutputLine::Kind::undef) continue;
    kept += line.name;
    const std::string_view body = trim(line.text);
    if (line.text.starts_with('(') || is_identifier(body) || parse_integer(body))
      kept.append(" ").append(body.substr(0, body.find(')')));
    kept += '\n';
  }
  kept.shrink_to_fit();
  return kept;
}

}  // namespace

OutputLine read_output_line(std::string_view line) {
  using Kind = OutputLine::Kind;
  if (!trim(line).starts_with('#')) return {.text = line};
  if (const size_t open = line.find('"'), close = line.rfind('"');
      line.starts_with("# ") && open != close) {
    const auto number = parse_integer(trim(line.substr(2, open - 2))).value_or(0);
    return {Kind::line_marker, line.substr(open + 1, close - open - 1), "",
            static_cast<uint32_t>(number), line.substr(close).starts_with("\" 1")};
  }
  CLexer lexer(trim(line).substr(1));
  const std::string_view directive = lexer.next();
  const std::string_view rest = lexer.rest();
  if (directive != "define" && directive != "undef") return {Kind::pragma, "", rest};
  const std::string_view name = rest.substr(0, rest.find_first_of("( \t\v\f\r"));
  return {directive == "define" ? Kind::define : Kind::undef, name, rest.substr(name.size())};
}

MacroTable::MacroTable(std::string_view text, const MacroTable* base)
    : base_(base), macros_(macro_lines(text), [](std::string_view line, size_t /*number*/) {
        return line.substr(0, line.find(' '));
      }) {}

size_t MacroTable::changes(std::string_view name) const {
  return macros_.count(name) + (base_ != nullptr ? base_->changes(name) : 0);
}

std::optional<std::string_view> MacroTable::definition(std::string_view name) const {
  const std::string_view line = macros_.find(name);
  if (line.empty()) return base_ != nullptr ? base_->definition(name) : std::nullopt;
  return line == name ? std::nullopt : std::optional(line.substr(name.size() + 1));
}

Tokens MacroTable::aliases(std::string_view name) const {
  Tokens names = {name};
  for (auto next = definition(name); next && is_identifier(*next) && !has(names, *next);
       next = definition(*next)) {
    names.push_back(*next);
  }
  return names;
}

std::optional<Arity> MacroTable::arity(std::string_view name) const {
  const auto found = definition(aliases(name).back());
  return found && found->starts_with('(') ? std::optional(macro_arity(*found)) : std::nullopt;
}

bool leaves_pragma_in_force(std::string_view text) {
  static const Strings kPassing =
      words("once message warning system_header push_macro pop_macro unroll nounroll ivdep loop");
  // For each kind of setting, whether it has been changed, at each depth of pushes.
  std::map<std::string_view, std::vector<bool>> stacks;
  for (const auto line : lines(text)) {
    const OutputLine read = read_output_line(line);
    if (read.kind != OutputLine::Kind::pragma) continue;
    Tokens tokens = c_tokens(read.text);
    if (!tokens.empty() && (tokens[0] == "GCC" || tokens[0] == "clang"))
      tokens.erase(tokens.begin());
    if (tokens.empty() || has(kPassing, tokens[0])) continue;
    const bool options =
        has(Tokens{"push_options", "pop_options", "target", "optimize"}, tokens[0]);
    auto& stack = stacks.try_emplace(options ? "options" : tokens[0], 1, false).first->second;
    if (has(tokens, "push") || tokens[0] == "push_options") {
      stack.push_back(true);
    } else if ((has(tokens, "pop") || tokens[0] == "pop_options") && stack.size() > 1) {
      stack.pop_back();
    } else {
      stack.back() = stack.size() > 1 || tokens != Tokens{"pack", "(", ")"};
    }
  }
  return std::ranges::any_of(stacks, [](const auto& entry) { return entry.second.back(); });
}

}  // namespace kfeat
