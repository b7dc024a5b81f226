#pragma once

#include <cstdint>

#include "support/files.hpp"

struct Elf;

namespace kfeat {

struct UndefinedSymbol {
  std::string name;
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
  std::vector<UndefinedSymbol> undefined_symbols() const;
  /// Reads an unsigned number of `bytes.size()` bytes, in the file's byte order.
  uint64_t number(std::string_view bytes) const;

 private:
  std::string image_;
  Elf* elf_ = nullptr;
};

}  // namespace kfeat
