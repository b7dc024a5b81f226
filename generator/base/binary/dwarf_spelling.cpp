#include <dwarf.h>

#include "base/binary/dwarf.hpp"

namespace kfeat {
namespace {

int tag_of(std::optional<Dwarf_Die> type) {
  return type ? dwarf_tag(&*type) : 0;
}

bool is_qualifier(int tag) {
  return tag == DW_TAG_const_type || tag == DW_TAG_volatile_type || tag == DW_TAG_restrict_type;
}

// gcc says "long unsigned int" and clang "unsigned long".
std::string basic_type(std::string_view name) {
  Strings parts = words(name);
  if (parts.size() > 1 && (has(parts, "long") || has(parts, "short"))) std::erase(parts, "int");
  std::ranges::stable_partition(parts, [](const std::string& word) { return word == "unsigned"; });
  return join(parts, " ");
}

std::string parameters(Dwarf_Die function, bool canonical) {
  Strings list;
  for (Dwarf_Die child : die_children(function)) {
    if (dwarf_tag(&child) == DW_TAG_unspecified_parameters) list.emplace_back("...");
    if (dwarf_tag(&child) != DW_TAG_formal_parameter) continue;
    auto type = die_type(child);
    while (is_qualifier(tag_of(type))) type = die_type(*type);
    list.push_back(spell_type(type, canonical));
  }
  return list.empty() ? "void" : join(list, ", ");
}

std::string bounds(Dwarf_Die array) {
  std::string text;
  for (Dwarf_Die range : die_children(array)) {
    Dwarf_Attribute attribute;
    Dwarf_Word count = 0;
    if (dwarf_formudata(dwarf_attr(&range, DW_AT_upper_bound, &attribute), &count) == 0) {
      ++count;
    } else {
      dwarf_formudata(dwarf_attr(&range, DW_AT_count, &attribute), &count);
    }
    text += count == 0 ? "[]" : fmt::format("[{}]", count);
  }
  return text;
}

// `qualifiers` are those met on the way down, which belong to the next pointer or basic type.
std::string spell(std::optional<Dwarf_Die> type, bool canonical, const std::string& declarator,
                  Strings qualifiers) {
  const int tag = tag_of(type);
  const auto inner = type ? die_type(*type) : std::nullopt;
  const std::string bound = declarator.starts_with('*') ? "(" + declarator + ")" : declarator;
  if (is_qualifier(tag)) {
    if (tag != DW_TAG_restrict_type)
      append_new(qualifiers, tag == DW_TAG_const_type ? "const " : "volatile ");
    std::ranges::sort(qualifiers);
    return spell(inner, canonical, declarator, qualifiers);
  }
  if (tag == DW_TAG_pointer_type) {
    return spell(inner, canonical, std::string(trim("*" + join(qualifiers, "") + declarator)), {});
  }
  if (tag == DW_TAG_array_type) return spell(inner, canonical, bound + bounds(*type), qualifiers);
  if (tag == DW_TAG_subroutine_type) {
    return spell(inner, canonical, fmt::format("{}({})", bound, parameters(*type, canonical)), {});
  }
  const auto keyword = [](int kind) {
    return kind == DW_TAG_structure_type     ? "struct "
           : kind == DW_TAG_union_type       ? "union "
           : kind == DW_TAG_enumeration_type ? "enum "
                                             : "";
  };
  // A typedef is the only name that an anonymous struct has.
  if (tag == DW_TAG_typedef && canonical &&
      !(*keyword(tag_of(inner)) != '\0' && die_name(*inner).empty())) {
    return spell(inner, canonical, declarator, qualifiers);
  }
  std::string name = type ? std::string(die_name(*type)) : "void";
  if (tag == DW_TAG_base_type) name = basic_type(name);
  return std::string(trim(fmt::format("{}{}{} {}", join(qualifiers, ""), keyword(tag),
                                      name.empty() ? "{...}" : name, declarator)));
}

}  // namespace

std::string spell_type(std::optional<Dwarf_Die> type, bool canonical,
                       const std::string& declarator) {
  return spell(type, canonical, declarator, {});
}

}  // namespace kfeat
