#pragma once

#include <cstdint>
#include <unordered_map>

#include "support/files.hpp"

struct Elf;

namespace kfeat {

struct ElfSymbol {
  std::string_view name;
  std::string_view section;  ///< Empty if the symbol lies in no section.
  uint64_t value = 0;
  bool undefined = false;
  bool weak = false;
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
