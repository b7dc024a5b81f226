#include "drift/source/link_check.hpp"

#include "base/binary/elf.hpp"
#include "base/binary/module_file.hpp"

namespace kfeat {
namespace {

// The exports of the modules that are built beside each other, and of KBUILD_EXTRA_SYMBOLS.
using OwnExports = std::map<std::string, ModuleExport>;

// What the objects of one module say about it.
struct LinkedModule {
  bool gpl = true;
  Strings namespaces;
  bool whole = true;  // Every one of its objects is at hand.
  std::set<std::string> defined;
  std::vector<std::pair<std::string, fs::path>> needed;  // Each with the file that needs it.
};

// The linker or modpost defines these.
bool is_made_in_the_link(std::string_view symbol) {
  return std::ranges::any_of(
      std::array{"__this_module", "__start_", "__stop_", "__crc_", "_GLOBAL_OFFSET_TABLE_", ".TOC.",
                 "_savegpr", "_restgpr", "_savevr_", "_restvr_"},
      [&](const char* start) { return symbol.starts_with(start); });
}

// EXPORT_SYMBOL leaves symbols whose names begin so. The last has replaced the others in Linux 6.5.
void read_export(const ElfFile& object, const ElfSymbol& symbol, OwnExports& exports) {
  const auto after = [&](std::string_view start) -> ModuleExport* {
    if (symbol.undefined || !symbol.name.starts_with(start)) return nullptr;
    return &exports[std::string(symbol.name.substr(start.size()))];
  };
  const auto strings = [&] {
    return split(object.section(symbol.section).value_or("").substr(symbol.value), '\0');
  };
  if (ModuleExport* entry = after("__ksymtab_"))
    entry->gpl_only = symbol.section.starts_with("___ksymtab_gpl");
  if (ModuleExport* entry = after("__kstrtabns_")) entry->name_space = strings().at(0);
  if (ModuleExport* entry = after("__export_symbol_")) {
    entry->gpl_only = strings().at(0) == "GPL";
    entry->name_space = strings().at(1);
  }
}

void add_object(const fs::path& file, const fs::path& source, LinkedModule& module,
                OwnExports& exports) {
  const ElfFile object(read_file(file), source);
  for (const auto entry : split(object.section(".modinfo").value_or(""), '\0')) {
    const std::string_view value = entry.substr(entry.find('=') + 1);
    if (entry.starts_with("license=")) module.gpl = module.gpl && is_gpl_compatible(value);
    if (entry.starts_with("import_ns=")) module.namespaces.emplace_back(value);
  }
  for (const auto& symbol : object.symbols()) {
    read_export(object, symbol, exports);
    if (!symbol.undefined && !symbol.local) module.defined.emplace(symbol.name);
    if (symbol.undefined && !symbol.weak && !is_made_in_the_link(symbol.name))
      module.needed.emplace_back(symbol.name, source);
  }
}

// The file to name for an object that comes from no C file.
fs::path source_of(const fs::path& object) {
  for (const char* suffix : {".S", ".o_shipped"}) {
    fs::path source = fs::path(object).replace_extension(suffix);
    if (is_file(source)) return source;
  }
  return object;
}

LinkedModule read_module(const Strings& objects, const Side& side, OwnExports& exports) {
  LinkedModule module;
  for (const auto& name : objects) {
    const auto unit = side.units.find(name);
    const bool from_c = unit != side.units.end();
    const fs::path file = from_c ? unit->second.object : side.build.copy / name;
    if (file.empty() || !is_file(file)) {
      module.whole = false;
      continue;
    }
    const fs::path source = from_c ? unit->second.command.source : source_of(file);
    add_object(file, side.build.original(source), module, exports);
  }
  return module;
}

OwnExports read_extra_symvers(const Strings& files) {
  OwnExports exports;
  for (const auto& file : files) {
    const Symvers symvers(try_read(file).value_or(""), file);
    for (const auto& symbol : symvers.symbols()) {
      const Export& entry = *symvers.find(symbol);
      exports[symbol] = {entry.crc, entry.gpl_only, std::string(entry.name_space)};
    }
  }
  return exports;
}

// Why the module may not use a symbol that is exported on these terms; empty if it may.
std::string obstacle_for(const std::string& symbol, bool gpl_only, const std::string& name_space,
                         const LinkedModule& module, const Kernel& kernel) {
  if (gpl_only && !module.gpl) return fmt::format("{} is exported to GPL modules only", symbol);
  if (name_space.empty() || name_space.starts_with("module:") ||
      has(module.namespaces, name_space) || !module.whole ||
      kernel.enabled("CONFIG_MODULE_ALLOW_MISSING_NAMESPACE_IMPORTS"))
    return "";
  return fmt::format("{} needs MODULE_IMPORT_NS({})", symbol, name_space);
}

}  // namespace

std::vector<UnmetImport> find_unmet_imports(Side& side) {
  OwnExports exports = read_extra_symvers(side.build.extra_symvers);
  std::vector<LinkedModule> modules;
  modules.reserve(side.build.modules.size());
  for (const auto& [name, objects] : side.build.modules)
    modules.push_back(read_module(objects, side, exports));
  const Kernel& kernel = side.target.kernel();
  std::vector<UnmetImport> unmet;
  for (const auto& module : modules) {
    for (const auto& [symbol, file] : module.needed) {
      if (module.defined.contains(symbol)) continue;
      std::string obstacle;
      bool unknown = false;
      if (const auto own = exports.find(symbol); own != exports.end()) {
        obstacle = obstacle_for(symbol, own->second.gpl_only.value_or(false),
                                own->second.name_space, module, kernel);
      } else {
        const ExportLookup found = side.target.find_export(symbol, module.gpl);
        unknown = found.entry == nullptr;
        obstacle = !found.obstacle.empty()
                       ? found.obstacle
                       : obstacle_for(symbol, found.entry->gpl_only,
                                      std::string(found.entry->name_space), module, kernel);
      }
      if (!obstacle.empty())
        unmet.push_back({symbol, {file, 0, "does not link: " + obstacle}, unknown});
    }
  }
  return unmet;
}

}  // namespace kfeat
