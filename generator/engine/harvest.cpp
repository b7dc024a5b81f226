#include "engine/harvest.hpp"

#include <dwarf.h>

#include <map>

#include "engine/source.hpp"
#include "support/dwarf.hpp"
#include "support/elf.hpp"
#include "support/error.hpp"

namespace kfeat {
namespace {

Error lacks(std::string_view what) {
  return broken(
      "the compiler's output lacks {}\nfix: see whether CC or KCFLAGS changes what it writes",
      what);
}

std::string read_value(const ElfFile& object, size_t index) {
  const auto bytes = object.section(value_section(index));
  if (!bytes || bytes->size() < 16) throw lacks("a probe's value");
  const uint64_t bits = object.number(bytes->substr(0, 8));
  const bool negative = object.number(bytes->substr(8, 8)) != 0;
  return negative ? std::to_string(static_cast<int64_t>(bits)) : std::to_string(bits);
}

void read_parameters(Dwarf_Die variable, Fact& fact) {
  const auto pointer = die_bare_type(variable);
  const auto function = pointer ? die_bare_type(*pointer) : std::nullopt;
  if (!function) throw lacks("a function's type");
  const Arity arity = die_arity(*function);
  fact.parameters = arity.parameters;
  fact.variadic = arity.variadic;
}

// The declared type, in C; empty for one that has no name.
std::string read_bit_field(Dwarf_Die variable, std::string_view name) {
  const auto pointer = die_bare_type(variable);
  const auto parent = pointer ? die_bare_type(*pointer) : std::nullopt;
  for (const auto& member : parent ? die_members(*parent) : std::vector<Dwarf_Die>()) {
    auto type = die_name(member) == name ? die_type(member) : std::nullopt;
    if (!type || die_name(*type).empty()) continue;
    return fmt::format("{}{}", dwarf_tag(&*type) == DW_TAG_enumeration_type ? "enum " : "",
                       die_name(*type));
  }
  return "";
}

std::string read_expansion(std::string_view text, size_t index) {
  const std::string marker = expansion_marker(index);
  const size_t end = text.rfind(marker);
  const size_t begin = text.substr(0, end).rfind(marker);
  if (begin == std::string_view::npos) throw lacks("a macro's expansion");
  Strings kept;
  for (const auto line : lines(text.substr(begin + marker.size(), end - begin - marker.size()))) {
    if (!trim(line).empty() && !trim(line).starts_with('#')) kept.emplace_back(trim(line));
  }
  return join(kept, " ");
}

}  // namespace

std::vector<Fact> harvest(const std::vector<Query>& queries, const fs::path& output) {
  std::vector<Fact> facts(queries.size(), Fact{.holds = true});
  if (queries.at(0).ask == Ask::expansion) {
    const std::string text = read_file(output);
    for (size_t i = 0; i < queries.size(); ++i) facts[i].text = read_expansion(text, i);
    return facts;
  }
  const ElfFile object(read_file(output), "the compiler's output");
  std::optional<DwarfFile> types;
  std::map<std::string_view, Dwarf_Die> variables;
  for (size_t i = 0; i < queries.size(); ++i) {
    if (queries[i].harvest == Harvest::value) facts[i].text = read_value(object, i);
    if (queries.size() > 1 && !queries[i].condition.empty() && read_value(object, i) == "0")
      facts[i] = {.diagnostic = "the compiler finds that the types differ"};
    if (queries[i].harvest == Harvest::symbols) {
      for (const auto& symbol : object.symbols()) {
        if (symbol.undefined && !symbol.weak) facts[i].names.emplace_back(symbol.name);
      }
      std::sort(facts[i].names.begin(), facts[i].names.end());
    }
    if (!queries[i].needs_dwarf()) continue;
    if (!types) {
      for (const auto& die : types.emplace(output).top_level())
        variables.emplace(die_name(die), die);
    }
    const auto found = variables.find(type_variable(i));
    if (found == variables.end()) throw lacks("a function's type");
    if (queries[i].harvest == Harvest::parameters) {
      read_parameters(found->second, facts[i]);
    } else {
      facts[i].text = read_bit_field(found->second, split(queries[i].subject, '.').back());
    }
  }
  return facts;
}

}  // namespace kfeat
