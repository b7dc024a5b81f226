#include "base/binary/dwarf.hpp"

#include <dwarf.h>

namespace kfeat {
namespace {

// The object carries its own information; libdw's standard lookup would also ask debuginfod.
int no_separate_file(Dwfl_Module* /*module*/, void** /*data*/, const char* /*name*/,
                     Dwarf_Addr /*base*/, const char* /*file*/, const char* /*link*/,
                     GElf_Word /*crc*/, char** /*found*/) {
  return -1;
}

const Dwfl_Callbacks kCallbacks = {nullptr, no_separate_file, dwfl_offline_section_address,
                                   nullptr};

}  // namespace

DwarfFile::DwarfFile(const fs::path& object) : session_(dwfl_begin(&kCallbacks), dwfl_end) {
  Dwfl_Module* module = dwfl_report_offline(session_.get(), "object", object.c_str(), -1);
  dwfl_report_end(session_.get(), nullptr, nullptr);
  Dwarf_Addr bias = 0;
  if (module != nullptr) dwarf_ = dwfl_module_getdwarf(module, &bias);
  if (dwarf_ == nullptr) {
    throw broken("cannot read the types in the compiler's output: {}", dwfl_errmsg(-1));
  }
}

std::vector<Dwarf_Die> DwarfFile::units() const {
  std::vector<Dwarf_Die> dies;
  size_t header = 0;
  for (Dwarf_Off at = 0, next = 0;
       dwarf_nextcu(dwarf_, at, &next, &header, nullptr, nullptr, nullptr) == 0; at = next) {
    Dwarf_Die unit;
    if (dwarf_offdie(dwarf_, at + header, &unit) != nullptr) dies.push_back(unit);
  }
  return dies;
}

std::vector<Dwarf_Die> DwarfFile::top_level() const {
  std::vector<Dwarf_Die> dies;
  for (const Dwarf_Die& unit : units()) append(dies, die_children(unit));
  return dies;
}

std::string DwarfFile::macro_lines() const {
  const auto add_line = [](Dwarf_Macro* macro, void* to) -> int {
    unsigned int opcode = 0;
    const char* text = nullptr;
    dwarf_macro_opcode(macro, &opcode);
    if ((opcode == DW_MACINFO_define || opcode == DW_MACINFO_undef) &&
        dwarf_macro_param2(macro, nullptr, &text) == 0)
      *static_cast<std::string*>(to) +=
          fmt::format("#{} {}\n", opcode == DW_MACINFO_define ? "define" : "undef", text);
    return DWARF_CB_OK;
  };
  std::string text;
  for (Dwarf_Die unit : units()) dwarf_getmacros(&unit, add_line, &text, 0);
  return text;
}

std::vector<Dwarf_Die> die_children(Dwarf_Die die) {
  std::vector<Dwarf_Die> children;
  Dwarf_Die child;
  for (int end = dwarf_child(&die, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
    children.push_back(child);
  }
  return children;
}

std::vector<Dwarf_Die> die_members(Dwarf_Die type) {
  std::vector<Dwarf_Die> members;
  for (Dwarf_Die child : die_children(type)) {
    if (dwarf_tag(&child) != DW_TAG_member) continue;
    if (!die_name(child).empty()) {
      members.push_back(child);
    } else if (const auto inner = die_bare_type(child)) {
      append(members, die_members(*inner));
    }
  }
  return members;
}

Arity die_arity(Dwarf_Die function) {
  Arity arity;
  for (Dwarf_Die child : die_children(function)) {
    if (dwarf_tag(&child) == DW_TAG_formal_parameter) ++arity.parameters;
    if (dwarf_tag(&child) == DW_TAG_unspecified_parameters) arity.variadic = true;
  }
  return arity;
}

std::string_view die_name(Dwarf_Die die) {
  const char* name = dwarf_diename(&die);
  return name != nullptr ? name : "";
}

std::optional<Dwarf_Die> die_type(Dwarf_Die die) {
  Dwarf_Attribute attribute;
  Dwarf_Die type;
  if (dwarf_formref_die(dwarf_attr_integrate(&die, DW_AT_type, &attribute), &type) == nullptr) {
    return std::nullopt;
  }
  return type;
}

std::optional<Dwarf_Die> die_bare_type(Dwarf_Die die) {
  auto type = die_type(die);
  if (!type || dwarf_peel_type(&*type, &*type) != 0) return std::nullopt;
  return type;
}

}  // namespace kfeat
