#include "target/compile/object_output.hpp"

#include <dwarf.h>

namespace kfeat {

Error output_lacks(std::string_view what) {
  return broken(
      "the compiler's output lacks {}\nfix: see whether CC or KCFLAGS changes what it writes",
      what);
}

ObjectOutput::ObjectOutput(const fs::path& path)
    : path_(path), elf_(read_file(path), "the compiler's output") {}

std::string ObjectOutput::number(const std::string& section) const {
  const auto bytes = elf_.section(section);
  if (!bytes || bytes->size() < 16) throw output_lacks("a probe's value");
  const uint64_t bits = elf_.number(bytes->substr(0, 8));
  const bool negative = elf_.number(bytes->substr(8, 8)) != 0;
  return negative ? std::to_string(static_cast<int64_t>(bits)) : std::to_string(bits);
}

std::string ObjectOutput::text(const std::string& section) const {
  const auto bytes = elf_.section(section);
  if (!bytes) throw output_lacks("a probe's text");
  return std::string(bytes->substr(0, bytes->find('\0')));
}

Strings ObjectOutput::undefined_symbols() const {
  Strings names;
  for (const auto& symbol : elf_.symbols()) {
    if (symbol.undefined && !symbol.weak) names.emplace_back(symbol.name);
  }
  std::ranges::sort(names);
  return names;
}

Strings ObjectOutput::functions_and_variables() const {
  Strings names;
  for (const auto& symbol : elf_.symbols()) {
    // The assembler's own marks begin with a dot or a dollar sign.
    const bool variable = contains_any(symbol.section, {".data", ".bss", ".sdata", ".sbss"}) &&
                          !symbol.name.starts_with('.') && !symbol.name.starts_with('$');
    if ((symbol.function || variable) && !symbol.undefined) names.emplace_back(symbol.name);
  }
  return names;
}

Dwarf_Die ObjectOutput::pointed_to(const std::string& variable) {
  if (!types_) {
    for (const auto& die : types_.emplace(path_).top_level())
      variables_.emplace(die_name(die), die);
  }
  const auto found = variables_.find(variable);
  const auto pointer = found == variables_.end() ? std::nullopt : die_bare_type(found->second);
  const auto type = pointer ? die_bare_type(*pointer) : std::nullopt;
  if (!type) throw output_lacks("a probe's type");
  return *type;
}

Arity ObjectOutput::parameters(const std::string& variable) {
  return die_arity(pointed_to(variable));
}

std::string ObjectOutput::member_type(const std::string& variable, std::string_view member) {
  for (const auto& die : die_members(pointed_to(variable))) {
    auto type = die_name(die) == member ? die_type(die) : std::nullopt;
    if (!type || die_name(*type).empty()) continue;
    return fmt::format("{}{}", dwarf_tag(&*type) == DW_TAG_enumeration_type ? "enum " : "",
                       die_name(*type));
  }
  return "";
}

}  // namespace kfeat
