#include "verify/taint.hpp"

#include "target/trees/import_rules.hpp"

namespace kfeat {

bool Taints::passes_on_taint(const Provider& provider) {
  return loader_.inherits_taint && provider.any_file() != nullptr &&
         of(*provider.any_file()).proprietary;
}

const Taint& Taints::of(const ModuleFile& module) {
  const auto [entry, added] = done_.try_emplace(&module);
  Taint& taint = entry->second;
  if (!added) return taint;
  taint.proprietary = !module.is_gpl_compatible();
  if (taint.proprietary) return taint;

  // The kernel distrusts the licence of these two modules.
  taint.proprietary = module.name == "driverloader" || module.name == "lve";
  std::string cause = taint.proprietary ? "the kernel takes its name for a proprietary one" : "";
  std::string gpl_symbol;
  Strings unknown_licences;
  Strings unknown_kinds;
  // The loader resolves the imports in order. After a GPL-only symbol it refuses those of
  // proprietary modules, and the other way round.
  for (const auto& symbol : module.import_order) {
    const Provider& provider = providers_.find(symbol);
    if (!provider.absence.empty()) continue;
    if (!provider.entry.gpl_only) unknown_kinds.push_back(symbol);
    if (provider.from_extra_symvers && provider.built == nullptr)
      append_new(unknown_licences, provider.module);
    const bool gpl_only = provider.entry.gpl_only.value_or(false);
    const bool taints = passes_on_taint(provider);
    const std::string use =
        fmt::format("it uses {} of {}, which counts as proprietary", symbol, provider.module);
    const bool uses_gpl = gpl_only || !gpl_symbol.empty();
    const bool refused = !licence_allows(!taint.proprietary, gpl_only) || (taints && uses_gpl);
    if (refused && module.imports.at(symbol)) {
      taint.unresolved.insert(symbol);
    } else if (refused) {
      taint.findings.problems.push_back(
          {"taint", symbol,
           fmt::format("{} is GPL-only, and {}", gpl_only ? symbol : gpl_symbol,
                       taint.proprietary ? cause : use),
           "do without the GPL-only symbols, or without the proprietary module"});
    } else if (taints && !taint.proprietary) {
      taint.proprietary = true;
      cause = use;
    }
    if (gpl_only && !taint.proprietary && gpl_symbol.empty()) gpl_symbol = symbol;
  }

  if (taint.proprietary && !unknown_kinds.empty()) {
    taint.findings.doubts.push_back(
        fmt::format("{}, and {} may be GPL-only", cause, unknown_kinds[0]));
  } else if (taint.proprietary && taint.findings.problems.empty()) {
    taint.findings.notes.push_back(cause + ", so it will taint the kernel");
  }
  if (loader_.inherits_taint && !gpl_symbol.empty() && !unknown_licences.empty()) {
    taint.findings.notes.push_back(fmt::format(
        "it uses GPL-only symbols, so {} must not be proprietary; that is not checked without the "
        ".ko beside its Module.symvers",
        join(unknown_licences, " and ")));
  }
  return taint;
}

}  // namespace kfeat
