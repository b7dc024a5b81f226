#pragma once

#include <elfutils/libdwfl.h>

#include <memory>

#include "base/ctext/tokens.hpp"
#include "base/support/files.hpp"

namespace kfeat {

/// The debugging information of a relocatable object, through libdw.
class DwarfFile {
 public:
  /// Throws `broken` if the object has none.
  explicit DwarfFile(const fs::path& object);
  /// Everything declared at file scope.
  std::vector<Dwarf_Die> top_level() const;

  /// The `#define` and `#undef` lines that -g3 recorded, in order.
  std::string macro_lines() const;

 private:
  std::vector<Dwarf_Die> units() const;

  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
  Dwarf* dwarf_ = nullptr;
};

std::vector<Dwarf_Die> die_children(Dwarf_Die die);
/// The named members of a struct or union, with those of its anonymous parts.
std::vector<Dwarf_Die> die_members(Dwarf_Die type);
/// The arity of a function type.
Arity die_arity(Dwarf_Die function);
/// A type in C. With `canonical`, typedefs are resolved and parameters
/// lose their own qualifiers, so that two spellings are equal exactly when the types are.
std::string spell_type(std::optional<Dwarf_Die> type, bool canonical,
                       const std::string& declarator = "");
/// The entry's name; empty if it is anonymous.
std::string_view die_name(Dwarf_Die die);
/// The type that the entry refers to; nothing for void.
std::optional<Dwarf_Die> die_type(Dwarf_Die die);
/// As `die_type`, and past typedefs and qualifiers.
std::optional<Dwarf_Die> die_bare_type(Dwarf_Die die);

}  // namespace kfeat
