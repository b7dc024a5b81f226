#include "verify/conflicts.hpp"

#include "target/trees/import_rules.hpp"

namespace kfeat {
namespace {

// The modules that are loaded before this one, by name. The file is null if it is not at hand, and
// what that module needs in turn is then unknown.
using LoadedFirst = std::map<std::string, const ModuleFile*>;

void add_needed(const ModuleFile& module, Providers& providers, Taints& taints,
                LoadedFirst& loaded) {
  for (const auto& [symbol, weak] : module.imports) {
    const Provider& provider = providers.find(symbol);
    if (!provider.absence.empty() || provider.module == "vmlinux") continue;
    const bool denied =
        !licence_allows(module.is_gpl_compatible(), provider.entry.gpl_only.value_or(false));
    if (weak && (denied || taints.of(module).unresolved.contains(symbol))) continue;
    if (loaded.emplace(provider.module, provider.any_file()).second &&
        provider.any_file() != nullptr) {
      add_needed(*provider.any_file(), providers, taints, loaded);
    }
  }
}

void check_name(const ModuleFile& module, const LoadedFirst& loaded, Providers& providers,
                Verification& found) {
  const auto refuse = [&](const char* owner) {
    found.problems.push_back({"name", "",
                              fmt::format("its name, {}, is that of {}", module.name, owner),
                              "give the module another name"});
  };
  if (loaded.contains(module.name)) refuse("a module that it needs");
  // A built-in module takes its name in /sys/module if it has a version or a visible parameter.
  const Strings keys = providers.builtin_modinfo(module.name);
  if (has(keys, "version")) {
    refuse("a module that is built into the kernel");
  } else if (!keys.empty()) {
    (has(keys, "parmtype") ? found.doubts : found.notes)
        .push_back(fmt::format("the kernel has a built-in module named {} too", module.name));
  }
}

// The names that the needed modules export, each with its module. Two of them may clash as well.
std::map<std::string, std::string> exports_of(const LoadedFirst& loaded, Verification& found) {
  std::map<std::string, std::string> owners;
  std::set<std::pair<std::string, std::string>> clashes;
  for (const auto& [name, file] : loaded) {
    if (file == nullptr) continue;
    for (const auto& entry : file->exports) {
      const auto [owner, added] = owners.emplace(entry.first, name);
      if (added || !clashes.emplace(owner->second, name).second) continue;
      found.problems.push_back(
          {"dependency", entry.first,
           fmt::format("it needs both {} and {}, which export the duplicate symbol {}",
                       owner->second, name, entry.first),
           "install all the modules of one stack for this kernel, and run depmod"});
    }
  }
  return owners;
}

void check_exports(const ModuleFile& module, const LoadedFirst& loaded, Providers& providers,
                   Verification& found) {
  const auto owners = exports_of(loaded, found);
  // The other modules that export one of its names, each with the first such name.
  std::map<std::string, std::string> rivals;
  for (const auto& entry : module.exports) {
    const std::string& symbol = entry.first;
    std::string owner = owners.contains(symbol) ? owners.at(symbol) : "";
    for (const auto& name : providers.exporters(symbol)) {
      if (name == "vmlinux" || loaded.contains(name)) {
        owner = name;
      } else if (name != module.name) {
        rivals.emplace(name, symbol);
      }
    }
    if (owner.empty()) continue;
    const bool kernel = owner == "vmlinux";
    found.problems.push_back({"duplicate", symbol,
                              fmt::format("exports duplicate symbol {} (owned by {})", symbol,
                                          kernel ? "the kernel" : owner + ", which it needs"),
                              kernel ? "export it only where a probe says that the kernel does not"
                                     : "give the export another name"});
  }
  const bool all_known =
      std::ranges::all_of(loaded, [](const auto& entry) { return entry.second != nullptr; });
  for (const auto& [name, symbol] : rivals) {
    const std::string clash = fmt::format("its export {} is a duplicate of {}'s", symbol, name);
    if (all_known) {
      found.notes.push_back(clash + ", so only one of the two can be loaded at a time");
    } else {
      found.doubts.push_back(clash + ", which the modules that it needs may load; " +
                             "--modules-root shows whether they do");
    }
  }
}

}  // namespace

void check_conflicts(const ModuleFile& module, Providers& providers, Taints& taints,
                     Verification& found) {
  LoadedFirst loaded;
  add_needed(module, providers, taints, loaded);
  check_name(module, loaded, providers, found);
  check_exports(module, loaded, providers, found);
}

}  // namespace kfeat
