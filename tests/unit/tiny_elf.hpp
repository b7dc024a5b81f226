#pragma once

#include <elf.h>

#include <map>
#include <memory>

#include "base/binary/elf.hpp"

namespace kfeat {

/// The value as it lies in this machine's memory.
template <typename T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// A 64-bit relocatable object in this machine's byte order. It has the sections that are given by
/// name and content, and a symbol table with one symbol. `tail` is appended, as a signature is.
inline std::shared_ptr<const ElfFile> tiny_elf(const std::map<std::string, std::string>& sections,
                                               const std::string& tail = "") {
  std::string names(1, '\0');
  std::string body;
  std::string table = bytes_of(Elf64_Shdr{});
  const auto add = [&](const std::string& name, const std::string& content, Elf64_Shdr header) {
    header.sh_name = static_cast<uint32_t>(names.size());
    names += name + '\0';
    header.sh_offset = sizeof(Elf64_Ehdr) + body.size();
    header.sh_size = content.size();
    body += content;
    body.resize((body.size() + 7) / 8 * 8);
    table += bytes_of(header);
  };
  const auto names_index = static_cast<uint16_t>(sections.size() + 2);
  add(".symtab", bytes_of(Elf64_Sym{}) + bytes_of(Elf64_Sym{.st_name = 1, .st_shndx = SHN_ABS}),
      {.sh_type = SHT_SYMTAB, .sh_link = names_index, .sh_entsize = sizeof(Elf64_Sym)});
  for (const auto& [name, content] : sections)
    add(name, content, {.sh_type = SHT_PROGBITS, .sh_flags = SHF_ALLOC});
  add("", names + '\0', {.sh_type = SHT_STRTAB});
  constexpr unsigned char kOrder =
      __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? ELFDATA2LSB : ELFDATA2MSB;
  const Elf64_Ehdr header{
      .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, kOrder, EV_CURRENT},
      .e_type = ET_REL,
      .e_version = EV_CURRENT,
      .e_shoff = sizeof(Elf64_Ehdr) + body.size(),
      .e_ehsize = sizeof(Elf64_Ehdr),
      .e_shentsize = sizeof(Elf64_Shdr),
      .e_shnum = static_cast<uint16_t>(names_index + 1),
      .e_shstrndx = names_index};
  return std::make_shared<const ElfFile>(bytes_of(header) + body + table + tail,
                                         "the test's object");
}

}  // namespace kfeat
