#pragma once

#include "target/trees/symvers.hpp"

// The rules on which of a module's undefined symbols link, as modpost and the loader apply them.
namespace kfeat {

/// The prefixes of the symbols that the linker, or a module's own .mod.c, supplies.
constexpr const char* kSuppliedSymbols =
    "__this_module _GLOBAL_OFFSET_TABLE_ .TOC. _savegpr _restgpr _savevr_ _restvr_ __crc_";

/// Whether a module may leave the symbol undefined although nothing exports it.
bool needs_no_export(std::string_view symbol);

/// Whether the module's licence lets it use an export.
inline bool licence_allows(bool module_is_gpl, bool export_is_gpl_only) {
  return module_is_gpl || !export_is_gpl_only;
}

/// Whether the namespace is one like "module:kvm,kvm-*", which reserves its symbols for the modules
/// that it lists. No module may import such a namespace.
bool is_reserved_namespace(std::string_view name_space);
/// Whether a reserved namespace lists the module, whose name is spelled as the kernel knows it.
bool is_reserved_for(std::string_view name_space, const std::string& module);
/// Says which modules may use a symbol of a reserved namespace.
std::string describe_reservation(std::string_view symbol, std::string_view name_space);

/// Why an out-of-tree module may not link to this export; empty if it may. The module is taken to
/// import any ordinary namespace that it needs, and to be listed in no reserved one.
std::string import_obstacle(std::string_view symbol, const Export& entry, bool module_is_gpl);

}  // namespace kfeat
