#include "base/binary/elf.hpp"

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

ElfHeader ElfFile::header() const {
  GElf_Ehdr header;
  if (gelf_getehdr(elf_, &header) == nullptr) return {};
  return {header.e_type, header.e_machine, header.e_shentsize};
}

std::vector<ElfSection> ElfFile::sections() const {
  std::vector<ElfSection> sections;
  GElf_Shdr header;
  for (size_t i = 0; gelf_getshdr(elf_getscn(elf_, i), &header) != nullptr; ++i) {
    const bool stored = header.sh_type != SHT_NOBITS && header.sh_offset <= image_.size();
    sections.push_back({i, section_name(i), header.sh_type, header.sh_flags, header.sh_addr,
                        header.sh_size, header.sh_link, header.sh_info,
                        stored ? image().substr(header.sh_offset, header.sh_size) : ""});
  }
  return sections;
}

std::vector<ElfRelocation> ElfFile::relocations(const ElfSection& section) const {
  std::vector<ElfRelocation> relocations;
  if (section.type != SHT_RELA) return relocations;
  Elf_Data* data = elf_getdata(elf_getscn(elf_, section.index), nullptr);
  GElf_Rela entry;
  for (int i = 0; gelf_getrela(data, i, &entry) != nullptr; ++i) {
    relocations.push_back({entry.r_offset, static_cast<uint32_t>(GELF_R_TYPE(entry.r_info)),
                           GELF_R_SYM(entry.r_info), entry.r_addend});
  }
  return relocations;
}

std::vector<ElfSymbol> ElfFile::symbol_table() const {
  std::vector<ElfSymbol> symbols;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_SYMTAB) continue;
    Elf_Data* data = elf_getdata(section, nullptr);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol) != nullptr; ++i) {
      const char* name = i == 0 ? nullptr : elf_strptr(elf_, header.sh_link, symbol.st_name);
      symbols.push_back(
          {name != nullptr ? name : "", section_name(symbol.st_shndx), symbol.st_value,
           symbol.st_shndx == SHN_UNDEF, GELF_ST_BIND(symbol.st_info) == STB_WEAK, symbol.st_shndx,
           GELF_ST_TYPE(symbol.st_info) == STT_FUNC, GELF_ST_BIND(symbol.st_info) == STB_LOCAL});
    }
  }
  return symbols;
}

std::vector<ElfSymbol> ElfFile::symbols() const {
  std::vector<ElfSymbol> symbols = symbol_table();
  std::erase_if(symbols, [](const ElfSymbol& symbol) { return symbol.name.empty(); });
  return symbols;
}

size_t ElfFile::word_size() const {
  return gelf_getclass(elf_) == ELFCLASS64 ? 8 : 4;
}

std::string ElfFile::arch() const {
  constexpr int kLoongArch = 258;  // Older versions of <elf.h> lack EM_LOONGARCH.
  static const std::map<int, std::string> kNames = {
      {EM_X86_64, "x86_64"}, {EM_386, "i386"},    {EM_AARCH64, "arm64"},
      {EM_ARM, "arm"},       {EM_PPC, "powerpc"}, {EM_PPC64, "powerpc"},
      {EM_S390, "s390"},     {EM_RISCV, "riscv"}, {kLoongArch, "loongarch"}};
  const auto found = kNames.find(header().machine);
  return found == kNames.end() ? "" : found->second;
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
