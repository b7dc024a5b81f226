#include <elf.h>

#include "verify/file_rules.hpp"

namespace kfeat {
namespace {

// What makes the file unusable to every kernel; empty if nothing does.
std::string elf_damage(const ElfFile& elf, const std::vector<ElfSection>& sections) {
  const ElfHeader header = elf.header();
  if (header.type != ET_REL) return "its ELF type is not that of a relocatable object";
  const size_t header_size = elf.word_size() == 8 ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
  if (header.section_header_size != header_size || sections.empty())
    return "its ELF section headers have the wrong size";
  for (const auto& section : sections) {
    if (section.type == SHT_NULL || section.type == SHT_NOBITS) continue;
    if (section.bytes.size() != section.size)
      return fmt::format("it is cut short: its section {} ends beyond the file", section.name);
    if (section.type == SHT_SYMTAB && (section.link == 0 || section.link >= sections.size()))
      return "its symbol table has no string table";
  }
  return "";
}

void check_common_symbols(const ElfFile& elf, Verification& found) {
  for (const auto& symbol : elf.symbols()) {
    // The loader lets the markers of gcc's link-time optimization pass.
    if (symbol.section_index != SHN_COMMON || symbol.name.starts_with("__gnu_lto")) continue;
    found.problems.push_back({"elf", std::string(symbol.name),
                              fmt::format("{} is a common symbol", symbol.name),
                              "compile with -fno-common"});
  }
}

}  // namespace

bool check_elf(const ModuleFile& module, const Loader& loader, Verification& found) {
  const ElfFile& elf = *module.elf;
  const auto sections = elf.sections();
  const auto problem = [&](std::string message) {
    return Problem{"elf", "", std::move(message), loader.rebuild_advice()};
  };
  if (std::string damage = elf_damage(elf, sections); !damage.empty()) {
    found.problems.push_back(problem(std::move(damage)));
    return false;
  }
  const auto symbol_tables = std::ranges::count(sections, SHT_SYMTAB, &ElfSection::type);
  if (symbol_tables == 0) {
    found.problems.push_back({"elf", "", "it has no symbol table, since it was stripped",
                              "strip a module with --strip-debug only"});
    return false;
  }
  if (!loader.kernel.arch().empty() &&
      loader.kernel.enabled("CONFIG_64BIT") != (elf.word_size() == 8)) {
    found.problems.push_back(
        {"arch", "",
         fmt::format("it is a {}-bit object, and the kernel is not", elf.word_size() * 8),
         loader.rebuild_advice()});
  }
  if (sections[0].type != SHT_NULL || sections[0].size != 0 || sections[0].address != 0)
    found.add(loader.checks_section_table, problem("its first ELF section is not the null one"));
  const Rule just_one = loader.checks_module_size ? Rule::present : Rule::absent;
  if (symbol_tables > 1) found.add(just_one, problem("it has more than one symbol table"));
  for (const std::string_view name : {".modinfo", ".gnu.linkonce.this_module"}) {
    if (std::ranges::count(sections, name, &ElfSection::name) > 1)
      found.add(just_one, problem(fmt::format("it has more than one section {}", name)));
  }
  check_common_symbols(elf, found);
  return true;
}

}  // namespace kfeat
