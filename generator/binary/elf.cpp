#include "binary/elf.hpp"

#include <gelf.h>

#include <map>

namespace kfeat {

ElfFile::ElfFile(std::string image, const std::string& name) : image_(std::move(image)) {
  elf_version(EV_CURRENT);
  elf_ = elf_memory(image_.data(), image_.size());
  if (size_t count = 0;
      elf_kind(elf_) != ELF_K_ELF || elf_getshdrnum(elf_, &count) != 0 || count == 0) {
    elf_end(elf_);
    throw broken("{} is not an ELF object, or is cut short", name);
  }
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_, section)) != nullptr;)
    sections_.emplace(section_name(elf_ndxscn(section)), elf_ndxscn(section));
}

ElfFile::~ElfFile() {
  elf_end(elf_);
}

std::string_view ElfFile::section_name(size_t index) const {
  size_t names = 0;
  GElf_Shdr header;
  if (elf_getshdrstrndx(elf_, &names) != 0 ||
      gelf_getshdr(elf_getscn(elf_, index), &header) == nullptr)
    return {};
  const char* name = elf_strptr(elf_, names, header.sh_name);
  return name != nullptr ? name : "";
}

std::optional<std::string_view> ElfFile::section(std::string_view name) const {
  const auto found = sections_.find(name);
  if (found == sections_.end()) return std::nullopt;
  const Elf_Data* data = elf_rawdata(elf_getscn(elf_, found->second), nullptr);
  if (data == nullptr || data->d_buf == nullptr) return std::string_view();
  return std::string_view(static_cast<const char*>(data->d_buf), data->d_size);
}

std::vector<ElfSymbol> ElfFile::symbols() const {
  std::vector<ElfSymbol> symbols;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_SYMTAB) continue;
    Elf_Data* data = elf_getdata(section, nullptr);
    GElf_Sym symbol;
    for (int i = 1; gelf_getsym(data, i, &symbol) != nullptr; ++i) {
      const char* name = elf_strptr(elf_, header.sh_link, symbol.st_name);
      if (name == nullptr || *name == '\0') continue;
      symbols.push_back({name, section_name(symbol.st_shndx), symbol.st_value,
                         symbol.st_shndx == SHN_UNDEF, GELF_ST_BIND(symbol.st_info) == STB_WEAK});
    }
  }
  return symbols;
}

size_t ElfFile::word_size() const {
  return gelf_getclass(elf_) == ELFCLASS64 ? 8 : 4;
}

std::string ElfFile::arch() const {
  static const std::map<int, std::string> kNames = {
      {EM_X86_64, "x86_64"}, {EM_386, "i386"},      {EM_AARCH64, "arm64"}, {EM_ARM, "arm"},
      {EM_PPC, "powerpc"},   {EM_PPC64, "powerpc"}, {EM_S390, "s390"},     {EM_RISCV, "riscv"}};
  GElf_Ehdr header;
  if (gelf_getehdr(elf_, &header) == nullptr || !kNames.contains(header.e_machine)) return "";
  return kNames.at(header.e_machine);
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
