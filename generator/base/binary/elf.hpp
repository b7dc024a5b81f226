#pragma once

#include <cstdint>
#include <unordered_map>

#include "base/support/files.hpp"

struct Elf;

namespace kfeat {

struct ElfSymbol {
  std::string_view name;
  std::string_view section;  ///< Empty if the symbol lies in no section.
  uint64_t value = 0;
  bool undefined = false;
  bool weak = false;
  size_t section_index = 0;  ///< It may be a special one, such as SHN_ABS or SHN_COMMON.
  bool function = false;
  bool local = false;
};

/// A section's header. The numbers are those of <elf.h>.
struct ElfSection {
  size_t index = 0;
  std::string_view name;
  uint32_t type = 0;
  uint64_t flags = 0;
  uint64_t address = 0;
  uint64_t size = 0;
  uint32_t link = 0;
  uint32_t info = 0;
  std::string_view bytes;  ///< The part of its content that is in the file.
};

struct ElfRelocation {
  uint64_t offset = 0;
  uint32_t type = 0;
  size_t symbol = 0;  ///< An index into the symbol table.
  int64_t addend = 0;
};

/// The fields of the file's header that libelf accepts with any value.
struct ElfHeader {
  uint16_t type = 0;
  uint16_t machine = 0;
  uint16_t section_header_size = 0;
};

/// An ELF object of any architecture, through libelf.
class ElfFile {
 public:
  /// Throws `broken` if `image` is no ELF file. `name` is for messages.
  ElfFile(std::string image, const std::string& name);
  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;
  ~ElfFile();

  std::optional<std::string_view> section(std::string_view name) const;
  ElfHeader header() const;
  /// Every section in the order of their indexes, from the null section on.
  std::vector<ElfSection> sections() const;
  /// The entries of a section of type SHT_RELA; none for any other.
  std::vector<ElfRelocation> relocations(const ElfSection& section) const;
  /// Every symbol in the order of their indexes, with or without a name.
  std::vector<ElfSymbol> symbol_table() const;
  /// The named symbols.
  std::vector<ElfSymbol> symbols() const;
  /// The size of a long, in bytes.
  size_t word_size() const;
  /// The kernel's name for the architecture, such as "arm64"; empty for a rare one.
  std::string arch() const;
  std::string_view image() const { return image_; }
  /// Reads an unsigned number of `bytes.size()` bytes, in the file's byte order.
  uint64_t number(std::string_view bytes) const;

 private:
  std::string_view section_name(size_t index) const;

  std::string image_;
  Elf* elf_ = nullptr;
  std::unordered_map<std::string_view, size_t> sections_;  ///< The first section of each name.
};

}  // namespace kfeat
