#include "support/elf.hpp"

#include <gelf.h>

#include "support/error.hpp"

namespace kfeat {

ElfFile::ElfFile(std::string image, const std::string& name) : image_(std::move(image)) {
  elf_version(EV_CURRENT);
  elf_ = elf_memory(image_.data(), image_.size());
  if (size_t count = 0;
      elf_kind(elf_) != ELF_K_ELF || elf_getshdrnum(elf_, &count) != 0 || count == 0) {
    elf_end(elf_);
    throw broken("{} is not an ELF object, or is cut short", name);
  }
}

ElfFile::~ElfFile() {
  elf_end(elf_);
}

std::optional<std::string_view> ElfFile::section(std::string_view name) const {
  size_t names = 0;
  if (elf_getshdrstrndx(elf_, &names) != 0) return std::nullopt;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr) continue;
    const char* found = elf_strptr(elf_, names, header.sh_name);
    if (found == nullptr || name != found) continue;
    const Elf_Data* data = elf_rawdata(section, nullptr);
    if (data == nullptr || data->d_buf == nullptr) return std::string_view();
    return std::string_view(static_cast<const char*>(data->d_buf), data->d_size);
  }
  return std::nullopt;
}

std::vector<UndefinedSymbol> ElfFile::undefined_symbols() const {
  std::vector<UndefinedSymbol> symbols;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_SYMTAB) continue;
    Elf_Data* data = elf_getdata(section, nullptr);
    GElf_Sym symbol;
    for (int i = 1; gelf_getsym(data, i, &symbol) != nullptr; ++i) {
      const char* name = elf_strptr(elf_, header.sh_link, symbol.st_name);
      if (symbol.st_shndx != SHN_UNDEF || name == nullptr || *name == '\0') continue;
      symbols.push_back({name, GELF_ST_BIND(symbol.st_info) == STB_WEAK});
    }
  }
  return symbols;
}

uint64_t ElfFile::number(std::string_view bytes) const {
  const bool big_endian = image_[EI_DATA] == ELFDATA2MSB;
  uint64_t value = 0;
  for (size_t i = 0; i < bytes.size(); ++i) {
    value = value << 8 | static_cast<unsigned char>(bytes[big_endian ? i : bytes.size() - 1 - i]);
  }
  return value;
}

}  // namespace kfeat
