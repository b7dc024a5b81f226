#include "drift/source/import_check.hpp"

#include "base/binary/elf.hpp"
#include "base/binary/module_file.hpp"
#include "target/trees/import_rules.hpp"

namespace kfeat {

std::string namespace_import(std::string_view name_space, const TargetInfo& target) {
  return fmt::format("MODULE_IMPORT_NS({0}{1}{0})", target.quoted_namespaces ? "\"" : "",
                     name_space);
}

std::vector<UnmetImport> find_unmet_imports(Side& side) {
  bool gpl = true;
  bool whole = true;
  Strings namespaces;
  std::set<std::string> defined;
  std::vector<std::pair<std::string, fs::path>> needed;
  for (const auto& [name, unit] : side.units) {
    whole = whole && !unit.object.empty();
    if (unit.object.empty()) continue;
    const ElfFile object(read_file(unit.object), name);
    for (const auto entry : split(object.section(".modinfo").value_or(""), '\0')) {
      if (entry.starts_with("license=")) gpl = gpl && is_gpl_compatible(entry.substr(8));
      if (entry.starts_with("import_ns=")) namespaces.emplace_back(entry.substr(10));
    }
    for (const auto& symbol : object.symbols()) {
      if (!symbol.undefined && !symbol.local) defined.emplace(symbol.name);
      if (symbol.undefined && !symbol.weak && !needs_no_export(symbol.name))
        needed.emplace_back(symbol.name, side.build.original(unit.command.source));
    }
  }
  std::vector<UnmetImport> unmet;
  for (const auto& [symbol, file] : needed) {
    if (defined.contains(symbol)) continue;
    ExportLookup found = side.target.find_export(symbol, gpl);
    // The file that imports the namespace may be one that did not compile.
    if (found.obstacle.empty() && whole && !found.entry->name_space.empty() &&
        !has(namespaces, found.entry->name_space) &&
        !side.target.kernel().enabled("CONFIG_MODULE_ALLOW_MISSING_NAMESPACE_IMPORTS")) {
      found.obstacle =
          fmt::format("{} needs {}", symbol,
                      namespace_import(found.entry->name_space, side.engine.describe_target()));
    }
    if (!found.obstacle.empty())
      unmet.push_back(
          {symbol, {file, 0, "does not link: " + found.obstacle}, found.entry == nullptr});
  }
  return unmet;
}

}  // namespace kfeat
