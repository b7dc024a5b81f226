#include "drift/source/unit_reader.hpp"

namespace kfeat {
namespace {

struct MacroParts {
  std::optional<Tokens> parameters;  // with their commas
  Tokens body;
};

MacroParts parts_of(const Declared& macro) {
  const Tokens tokens = c_tokens(macro.definition);
  if (!macro.definition.starts_with('(')) return {std::nullopt, tokens};
  const auto close = std::find(tokens.begin(), tokens.end(), ")");
  return {Tokens(tokens.begin() + 1, close),
          Tokens(std::min(close + 1, tokens.end()), tokens.end())};
}

// The name that a macro hands exactly its own arguments to, if that is all it does with them.
std::string_view sole_callee(const MacroParts& macro) {
  if (!macro.parameters) return macro.body.size() == 1 ? macro.body[0] : "";
  Tokens passed = *macro.parameters;
  if (has(passed, "...")) {
    passed.pop_back();
    if (passed.empty() || passed.back() == ",") passed.emplace_back("__VA_ARGS__");
  }
  for (size_t i = 0; i + 1 < macro.body.size() && !passed.empty(); ++i) {
    if (!is_identifier(macro.body[i]) || is_c_keyword(macro.body[i]) || macro.body[i + 1] != "(")
      continue;
    Tokens arguments(macro.body.begin() + static_cast<long>(i) + 2,
                     macro.body.begin() +
                         static_cast<long>(std::max(i + 2, closing_bracket(macro.body, i + 1))));
    if (std::ranges::any_of(arguments, [&](auto t) { return is_identifier(t) && !has(passed, t); }))
      continue;
    std::erase_if(arguments,
                  [](auto token) { return token == "(" || token == ")" || token == "##"; });
    if (arguments == passed && std::ranges::count(macro.body, passed[0]) == 1) return macro.body[i];
  }
  return "";
}

}  // namespace

UnitReader::UnitReader(const Unit& unit, const Uses& uses, const Side& side)
    : target_(side.target), text_(read_file(unit.text)), quoter_(text_, target_.toolchain()) {
  std::set<fs::path> names;
  for (const auto& file : uses.files) names.insert(file.path.filename());
  for (const auto& file : text_.files) {
    const fs::path path = unit.command.toolchain.resolve(file.path);
    sources_.push_back(names.contains(path.filename()) ? uses.file_at(side.build.original(path))
                                                       : nullptr);
    // A generated file is the module's too, though nobody wrote it.
    own_.push_back(sources_.back() != nullptr || path.filename() == "kfeat_config.h" ||
                   (is_within(path, side.build.root) && !file.path.starts_with('<')));
  }
}

Strings UnitReader::headers_to(Position position) const {
  Strings headers;
  for (uint32_t file = position.file;; file = text_.files[file].includer) {
    const std::string name = target_.toolchain().header_name(text_.files[file].path);
    if (!name.empty()) headers.push_back(name);
    if (own_[text_.files[file].includer] || text_.files[file].includer >= file) return headers;
  }
}

std::string UnitReader::forwards_to(const std::string& name) const {
  std::string current = name;
  for (int depth = 0; depth < 8; ++depth) {
    const Declared* macro = text_.find_macro(current);
    if (macro == nullptr) break;
    const MacroParts parts = parts_of(*macro);
    const std::string_view callee = sole_callee(parts);
    // A prototype may outlive its function, behind a macro of that name that calls another.
    if (callee.empty() && !has(parts.body, current)) return "";
    if (callee.empty() || callee == current) break;
    current = callee;
  }
  const Declared* found = text_.find(current);
  const bool typed =
      found != nullptr && !is_own(found->position) && found->kind != Entity::enumerator;
  return typed ? current : "";
}

std::vector<Declaration> UnitReader::look_up(const std::string& name, const std::string& member) {
  return with_origins(quoter_.look_up(name, member), &target_.stack());
}

std::optional<Meaning> UnitReader::meaning_of(const std::string& name) {
  const Declared* macro = text_.find_macro(name);
  const Declared* declared = text_.find(name);
  if (macro == nullptr && declared == nullptr) return std::nullopt;
  const Declared& first = declared != nullptr ? *declared : *macro;
  Meaning meaning{first.kind};
  const auto [begin, end] = text_.declared.equal_range(name);
  for (auto entry = begin; entry != end; ++entry) {
    const Position position = entry->second.position;
    (is_own(position) ? meaning.own : meaning.foreign) = true;
    if (is_own(position)) meaning.own_place = {source_of(position), position.line};
  }
  if (macro != nullptr && is_own(macro->position)) return Meaning{Entity::macro, true};
  if (macro != nullptr) {
    meaning.foreign = true;
    if (macro->definition.starts_with('(')) {
      const Arity arity = macro_arity(macro->definition);
      meaning.parameters = arity.parameters;
      meaning.variadic = arity.variadic;
    }
  }
  if (!meaning.foreign) return meaning;
  meaning.function = forwards_to(name);
  meaning.is_static = !meaning.function.empty() && text_.find(meaning.function)->is_static;
  meaning.headers = headers_to(first.position);
  meaning.declarations = look_up(name, "");
  return meaning;
}

std::string UnitReader::without_inline_bodies(bool with_own,
                                              const std::set<size_t>& renamed) const {
  std::string out;
  Position at;
  for (const auto& [span, body] : text_.items) {
    const bool own = is_own(text_.positions[span.first]);
    if (own && !with_own) continue;
    const bool cut = body != 0 && !own;
    for (size_t i = span.first; i <= (cut ? body - 1 : span.last); ++i) {
      const Position here = text_.positions[i];
      if (here.file != at.file || here.line != at.line) {
        const bool marked = here.file != at.file || (own && here.line != at.line + 1);
        out +=
            marked ? fmt::format("\n# {} \"{}\"\n", here.line, text_.files[here.file].path) : "\n";
        at = here;
      } else if (i == 0 || text_.tokens[i - 1].end() != text_.tokens[i].begin()) {
        out += ' ';
      }
      out += text_.tokens[i];
      if (renamed.contains(i)) out += "_kfeat_renamed";
    }
    if (cut) out += ';';
  }
  return out + "\n";
}

}  // namespace kfeat
