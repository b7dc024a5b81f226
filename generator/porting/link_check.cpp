#include "porting/link_check.hpp"

#include "binary/elf.hpp"
#include "kmod/module_file.hpp"

namespace kfeat {
namespace {

// What the objects of one module say about it.
struct ModuleTerms {
  bool gpl = true;
  Strings namespaces;
  bool whole = true;  // Every one of its C files has compiled.
};

// The linker or modpost defines these.
bool is_made_in_the_link(std::string_view symbol) {
  return std::ranges::any_of(
      std::array{"__this_module", "__start_", "__stop_", "__crc_", "_GLOBAL_OFFSET_TABLE_", ".TOC.",
                 "_savegpr", "_restgpr", "_savevr_", "_restvr_"},
      [&](const char* start) { return symbol.starts_with(start); });
}

void read_terms(const ElfFile& object, ModuleTerms& terms) {
  for (const auto entry : split(object.section(".modinfo").value_or(""), '\0')) {
    const std::string_view value = entry.substr(entry.find('=') + 1);
    if (entry.starts_with("license=")) terms.gpl = terms.gpl && is_gpl_compatible(value);
    if (entry.starts_with("import_ns=")) terms.namespaces.emplace_back(value);
  }
}

// Adds what the object defines, and gives what it needs.
Strings read_symbols(const ElfFile& object, std::set<std::string>& defined) {
  Strings needed;
  for (const auto& symbol : object.symbols()) {
    if (!symbol.undefined && !symbol.local) defined.emplace(symbol.name);
    if (symbol.undefined && !symbol.weak && !is_made_in_the_link(symbol.name))
      needed.emplace_back(symbol.name);
  }
  return needed;
}

std::string obstacle_for(const std::string& symbol, const ExportLookup& found,
                         const ModuleTerms& terms, const Kernel& kernel) {
  if (!found.obstacle.empty()) return found.obstacle;
  const std::string name_space(found.entry->name_space);
  if (name_space.empty() || has(terms.namespaces, name_space) || !terms.whole ||
      kernel.enabled("CONFIG_MODULE_ALLOW_MISSING_NAMESPACE_IMPORTS"))
    return "";
  return fmt::format("{} needs MODULE_IMPORT_NS({})", symbol, name_space);
}

}  // namespace

std::vector<UnmetImport> find_unmet_imports(Side& side) {
  std::set<std::string> defined;
  for (const auto& file : side.build.extra_symvers) {
    const Strings symbols = Symvers(try_read(file).value_or(""), file).symbols();
    defined.insert(symbols.begin(), symbols.end());
  }
  for (const auto& file : side.build.other_objects) {
    std::string image = read_file(file);
    if (image.starts_with("\177ELF")) read_symbols(ElfFile(std::move(image), file), defined);
  }
  std::map<std::string, ModuleTerms> modules;
  std::vector<std::pair<const UnitCommand*, Strings>> needs;
  for (const auto& [name, unit] : side.units) {
    ModuleTerms& terms = modules[unit.command.module];
    if (unit.object.empty()) {
      terms.whole = false;
      continue;
    }
    const ElfFile object(read_file(unit.object), name);
    read_terms(object, terms);
    needs.emplace_back(&unit.command, read_symbols(object, defined));
  }
  std::vector<UnmetImport> unmet;
  for (const auto& [command, symbols] : needs) {
    const ModuleTerms& terms = modules.at(command->module);
    for (const auto& symbol : symbols) {
      if (defined.contains(symbol)) continue;
      const ExportLookup found = side.target.find_export(symbol, terms.gpl);
      const std::string obstacle = obstacle_for(symbol, found, terms, side.target.kernel());
      if (obstacle.empty()) continue;
      unmet.push_back({symbol,
                       {side.build.original(command->source), 0, "does not link: " + obstacle},
                       found.entry == nullptr});
    }
  }
  return unmet;
}

}  // namespace kfeat
