// A module's version tables, inside an object that is otherwise sound.
#include <elf.h>

#include "base/binary/modversions.hpp"
#include "fuzz.hpp"

namespace kfeat {
namespace {

using Sections = std::map<std::string, std::string>;
using Crcs = std::map<std::string, uint32_t>;

template <typename T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

// A 64-bit object in this machine's byte order.
std::string object_with(Sections sections) {
  std::string& names = sections[".shstrtab"];
  for (const auto& section : sections) names += '\0' + section.first;
  names += '\0';
  std::string contents;
  std::string table = bytes_of(Elf64_Shdr{});
  for (const auto& [name, content] : sections) {
    const Elf64_Word type = name == ".shstrtab" ? SHT_STRTAB : SHT_PROGBITS;
    table += bytes_of(Elf64_Shdr{.sh_name = static_cast<Elf64_Word>(names.find(name)),
                                 .sh_type = type,
                                 .sh_offset = sizeof(Elf64_Ehdr) + contents.size(),
                                 .sh_size = content.size()});
    contents += content;
  }
  contents.resize((contents.size() + 7) / 8 * 8);
  constexpr int kOrder = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? ELFDATA2MSB : ELFDATA2LSB;
  const Elf64_Ehdr header{
      .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, kOrder, EV_CURRENT},
      .e_type = ET_REL,
      .e_version = EV_CURRENT,
      .e_shoff = sizeof(Elf64_Ehdr) + contents.size(),
      .e_ehsize = sizeof(Elf64_Ehdr),
      .e_shentsize = sizeof(Elf64_Shdr),
      .e_shnum = static_cast<Elf64_Half>(sections.size() + 1),
      .e_shstrndx = 1};
  return bytes_of(header) + contents + table;
}

Versions versions_in(const Sections& sections) {
  return read_versions(ElfFile(object_with(sections), "m.ko"));
}

// Each word is a symbol. Its length is its CRC's base, so that CRCs look like the sizes of records.
Crcs symbols_in(std::string_view input) {
  Crcs crcs;
  for (const auto& word : words(input)) {
    if (is_identifier(word) && word.size() < 56)
      crcs[word] = static_cast<uint32_t>(word.size() + word[0] % 16) << (word.back() % 4 * 8);
  }
  return crcs;
}

void check_written_tables(const Crcs& crcs) {
  std::string fixed, variable, numbers, names;
  for (const auto& [name, crc] : crcs) {
    fixed += bytes_of(uint64_t{crc}) + name + std::string(56 - name.size(), '\0');
    const std::string padded = name + std::string(4 - name.size() % 4, '\0');
    variable += bytes_of(static_cast<uint32_t>(8 + padded.size())) + bytes_of(crc) + padded;
    numbers += bytes_of(crc);
    names += name + '\0';
  }
  require(versions_in({{"__versions", fixed}}).crcs == crcs, "fixed records are read back");
  require(versions_in({{"__versions", variable}}).crcs == crcs, "variable records are read back");
  require(
      versions_in({{"__version_ext_crcs", numbers}, {"__version_ext_names", names}}).crcs == crcs,
      "extended records are read back");
}

}  // namespace

void fuzz(std::string_view input) {
  const std::string bytes(input);
  const std::string numbers = bytes.substr(0, bytes.size() / 4);
  for (const Versions& versions :
       {versions_in({{"__versions", bytes}}),
        versions_in({{"__version_ext_crcs", numbers}, {"__version_ext_names", bytes}})}) {
    require(versions.form != Versions::Form::none, "a damaged table is not taken for none");
    for (const auto& [name, crc] : versions.crcs)
      require(!name.empty() && contains(bytes, name + '\0'), "no symbol is invented");
  }
  check_written_tables(symbols_in(input));
}

}  // namespace kfeat
