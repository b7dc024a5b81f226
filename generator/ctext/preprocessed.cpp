#include "ctext/preprocessed.hpp"

#include <map>

namespace kfeat {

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
  const std::string_view name = rest.substr(0, rest.find_first_of(" ("));
  return {directive == "define" ? Kind::define : Kind::undef, name, rest.substr(name.size())};
}

MacroTable::MacroTable(std::string_view text, const MacroTable* base) : base_(base) {
  for (const auto line : lines(text)) apply(read_output_line(line));
}

// A kernel's headers define tens of thousands of macros, so only what is asked about is kept.
bool MacroTable::apply(const OutputLine& line) {
  const bool undefines = line.kind == OutputLine::Kind::undef;
  if (!undefines && line.kind != OutputLine::Kind::define) return false;
  const std::string_view body = trim(line.text);
  const bool kept =
      !undefines && (line.text.starts_with('(') || is_identifier(body) || parse_integer(body));
  const bool replaces = definition(line.name).has_value();
  if (kept || replaces)
    macros_[std::string(line.name)] = kept ? body.substr(0, body.find(')')) : "";
  return undefines || replaces;
}

std::optional<std::string_view> MacroTable::definition(std::string_view name) const {
  const auto found = macros_.find(name);
  if (found == macros_.end()) return base_ != nullptr ? base_->definition(name) : std::nullopt;
  return found->second.empty() ? std::nullopt : std::optional<std::string_view>(found->second);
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
