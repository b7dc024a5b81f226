#pragma once

#include <map>

#include "base/binary/dwarf.hpp"
#include "base/binary/elf.hpp"

namespace kfeat {

/// Reads answers out of a compiled object. Each call throws `broken` if what it needs is not there.
class ObjectOutput {
 public:
  explicit ObjectOutput(const fs::path& path);

  /// The number in a section of two 64-bit words, its bits and whether it is negative, in decimal.
  std::string number(const std::string& section) const;
  /// The C string in a section.
  std::string text(const std::string& section) const;
  /// The symbols that the object needs from elsewhere, sorted.
  Strings undefined_symbols() const;
  /// The functions that it defines, and the variables that can be written to.
  Strings functions_and_variables() const;
  /// The parameters of the function that the variable points to, from the debugging information.
  Arity parameters(const std::string& variable);
  /// The declared type of a member of the struct that the variable points to; empty if that type
  /// has no name.
  std::string member_type(const std::string& variable, std::string_view member);

 private:
  Dwarf_Die pointed_to(const std::string& variable);

  fs::path path_;
  ElfFile elf_;
  std::optional<DwarfFile> types_;
  std::map<std::string_view, Dwarf_Die> variables_;
};

/// The error for a compiler that reported success, but did not write `what`.
Error output_lacks(std::string_view what);

}  // namespace kfeat
