#pragma once

#include "base/binary/modversions.hpp"
#include "base/process/context.hpp"

namespace kfeat {

/// Whether a module with this `MODULE_LICENSE` may use GPL-only symbols.
bool is_gpl_compatible(std::string_view license);

/// The last bytes of a signed module.
constexpr std::string_view kSignatureMarker = "~Module signature appended~\n";

struct ModuleExport {
  uint32_t crc = 0;
  std::optional<bool> gpl_only;  ///< nothing if the file does not tell
  std::string name_space;
};

/// A built module, as the kernel's loader sees it.
struct ModuleFile {
  /// Reads a .ko, compressed or not. Throws `bad_input` for anything else.
  static ModuleFile read(const fs::path& path, Context& context);

  bool is_gpl_compatible() const { return kfeat::is_gpl_compatible(license); }

  fs::path path;
  std::string name;
  std::string arch;
  std::optional<std::string> vermagic;
  std::string license;
  Strings depends;
  Strings imported_namespaces;
  bool is_signed = false;
  std::map<std::string, bool> imports;  ///< Each undefined symbol, and whether it is weak.
  Versions versions;
  std::map<std::string, ModuleExport> exports;
  Strings import_order;  ///< The imports in the order in which the loader resolves them.
  bool is_livepatch = false;
  std::shared_ptr<const ElfFile> elf;  ///< The file's content, decompressed.
};

/// The name by which the kernel knows the module at this path, or of this Module.symvers entry.
std::string module_name(std::string_view path);

}  // namespace kfeat
