#include "engine/declarations.hpp"

#include <fmt/core.h>

#include "engine/snippets.hpp"
#include "support/record.hpp"

namespace kfeat {
namespace {

constexpr size_t kMostLines = 24;
constexpr size_t kMostNames = 8;

// The calls, types and constants that free-form text seems to be about.
Strings subjects_in(std::string_view text) {
  const Tokens tokens = c_tokens(text);
  Strings names;
  for (size_t i = 0; i < tokens.size() && names.size() < kMostNames; ++i) {
    if (!is_identifier(tokens[i]) || is_c_keyword(tokens[i]) || tokens[i] == "NULL") continue;
    const bool capitals =
        std::none_of(tokens[i].begin(), tokens[i].end(), [](char c) { return c >= 'a'; });
    if (i > 0 && is_tag_keyword(tokens[i - 1])) {
      append_new(names, fmt::format("{} {}", tokens[i - 1], tokens[i]));
    } else if (capitals || tokens.size() == 1 || (i + 1 < tokens.size() && tokens[i + 1] == "(")) {
      append_new(names, std::string(tokens[i]));
    }
  }
  return names;
}

}  // namespace

std::string Quoter::original_text(const std::string& file, uint32_t first, uint32_t last) {
  const auto [content, added] = contents_.try_emplace(file);
  if (added) content->second = try_read(file).value_or("");
  std::string_view rest = content->second;
  Strings kept;
  for (uint32_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    if (number < first) continue;
    if (kept.size() == kMostLines) return join(kept, "\n") + "\n\t...";
    kept.emplace_back(line);
    if (number >= last && !line.ends_with('\\')) break;
  }
  return std::string(trim(join(kept, "\n")));
}

Declaration Quoter::quote(const Declared& entry) {
  const std::string& path = unit_.files[entry.position.file].path;
  Declaration found{std::string(entry.name),
                    path.starts_with('<') ? fs::path(path) : toolchain_.resolve(path),
                    static_cast<int>(entry.position.line)};
  if (entry.kind == Entity::macro) {
    found.text = original_text(found.file, entry.position.line, entry.position.line);
    if (!contains(found.text, entry.name))
      found.text = fmt::format("#define {}{}", entry.name, entry.definition);
    return found;
  }
  const Position first = unit_.positions[entry.span.first];
  const Position last = unit_.positions[entry.span.last];
  if (first.file == entry.position.file && last.file == first.file) {
    found.text = original_text(found.file, first.line, last.line);
  }
  // A macro wrote this declaration.
  if (!has(c_tokens(found.text), entry.name)) found.text = unit_.spell(entry.span);
  return found;
}

std::vector<Declaration> Quoter::look_up(const std::string& name, const std::string& member) {
  const Declared* declared = unit_.find(name);
  if (declared != nullptr && !member.empty()) {
    Declared owner = *declared;
    for (const auto step : c_tokens(member)) {
      if (!is_identifier(step)) continue;
      if (const Declared* alias = unit_.find_macro(step);
          alias != nullptr && !alias->definition.starts_with('(')) {
        return {quote(*alias)};
      }
      const auto found = unit_.member(owner, step);
      if (!found) {
        Declaration head = quote(owner);
        head.text = fmt::format("{} /* ... no {} */", first_line(head.text), step);
        return {head};
      }
      owner = *found;
    }
    return {quote(owner)};
  }
  std::vector<Declaration> found;
  const Declared* macro = unit_.find_macro(name);
  if (macro != nullptr && (declared == nullptr || trim(macro->definition) != name)) {
    found.push_back(quote(*macro));
    for (const auto token : c_tokens(macro->definition)) {
      const Declared* callee = declared == nullptr ? unit_.find(std::string(token)) : nullptr;
      if (callee != nullptr && callee->kind == Entity::function) declared = callee;
    }
  }
  if (declared != nullptr) found.push_back(quote(*declared));
  return found;
}

Query declaration_query(const Strings& includes, const std::string& name,
                        const std::string& member) {
  return {Ask::declaration, includes, name, Harvest::nothing, member};
}

std::vector<Query> declaration_queries(const Probe& probe, bool thorough) {
  Strings names;
  if (probe.kind == Kind::value) {
    if (thorough || is_identifier(probe.subject)) names = subjects_in(probe.subject);
  } else if (is_declarative(probe.kind) || (thorough && probe.kind == Kind::exported)) {
    names = {probe.subject};
  } else if (thorough && (probe.kind == Kind::code || probe.kind == Kind::source)) {
    names = subjects_in(probe.code + "\n" + probe.prelude);
  }
  std::vector<Query> queries;
  for (const auto& name : names)
    queries.push_back(declaration_query(includes_of(probe), name, probe.member));
  return queries;
}

Fact to_fact(const std::vector<Declaration>& declarations) {
  Fact fact{.holds = !declarations.empty()};
  for (const auto& entry : declarations) {
    fact.names.push_back(
        pack_record({entry.name, entry.file, std::to_string(entry.line), entry.text}));
  }
  return fact;
}

std::vector<Declaration> declarations_of(const Fact& fact, const Stack& stack) {
  std::vector<Declaration> declarations;
  for (const auto& record : fact.names) {
    const auto f = record_fields(record, 4);
    declarations.push_back({std::string(f[0]), std::string(f[1]),
                            static_cast<int>(parse_integer(f[2]).value_or(0)), std::string(f[3]),
                            stack.ofed && is_within(f[1], stack.ofed->path) ? "OFED" : "kernel"});
  }
  return declarations;
}

}  // namespace kfeat
