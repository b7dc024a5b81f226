#pragma once

#include <map>

#include "base/binary/elf.hpp"

namespace kfeat {

/// The CRCs that a module records for its imports.
struct Versions {
  enum class Form {
    none,
    table,     ///< __versions, with fixed records or Ubuntu's of variable length
    extended,  ///< only the sections of extended modversions (Linux 6.14)
    unreadable,
  };
  Form form = Form::none;
  std::map<std::string, uint32_t> crcs;
};

/// Reads a module's table of CRCs. This uses libelf, since libkmod 30 knows only the fixed records
/// and misreads the others.
Versions read_versions(const ElfFile& module);

}  // namespace kfeat
