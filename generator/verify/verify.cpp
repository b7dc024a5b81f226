#include "verify/verify.hpp"

#include "target/trees/import_rules.hpp"
#include "verify/conflicts.hpp"
#include "verify/file_rules.hpp"

namespace kfeat {
namespace {

// If the module has CRCs, the kernel ignores vermagic's first word, which is the release.
bool vermagic_matches(std::string_view module, std::string_view kernel, bool has_crcs) {
  const auto compared = [&](std::string_view magic) {
    return has_crcs ? magic.substr(std::min(magic.find(' '), magic.size())) : magic;
  };
  return compared(module) == compared(kernel);
}

bool is_rdma_module(std::string_view name) {
  return name.starts_with("ib_") || name.starts_with("rdma_") || name == "iw_cm" ||
         name.ends_with("_ib");
}

// Only its exporter decides who may use a reserved symbol, so the loader refuses such an import
// even from a module that is listed.
void check_imported_namespaces(const ModuleFile& module, const Loader& loader,
                               Verification& found) {
  if (!loader.has_module_namespaces) return;
  for (const auto& name_space : module.imported_namespaces) {
    if (!is_reserved_namespace(name_space)) continue;
    found.problems.push_back(
        {"namespace", "",
         fmt::format("it imports the namespace {}, which no module may import", name_space),
         "remove that MODULE_IMPORT_NS"});
  }
}

}  // namespace

const Verification& Verifier::verify(const ModuleFile& module) {
  const auto [entry, added] = done_.try_emplace(&module);
  Verification& found = entry->second;
  if (!added) return found;
  check_compression(module, loader_, found);
  check_signature(module, loader_, found);
  if (!check_elf(module, loader_, found)) return found;
  check_identity(module, found);
  check_imported_namespaces(module, loader_, found);
  // No code refers to this symbol, whose CRC stands for the layout of struct module.
  if (module.versions.crcs.contains("module_layout"))
    check_import(module, "module_layout", true, found);
  const Taint& taint = taints_.of(module);
  for (const auto& [symbol, weak] : module.imports) {
    if (!taint.unresolved.contains(symbol)) check_import(module, symbol, weak, found);
  }
  append(found.problems, taint.findings.problems);
  append(found.doubts, taint.findings.doubts);
  append(found.notes, taint.findings.notes);
  check_conflicts(module, providers_, taints_, found);
  // Sections and relocations mean other things on another architecture.
  if (kernel_.arch().empty() || module.arch == kernel_.arch()) {
    check_sections(module, loader_, found);
    check_relocations(module, loader_, found);
  }
  return found;
}

void Verifier::check_identity(const ModuleFile& module, Verification& found) const {
  const auto refuse = [&](const char* kind, std::string message) {
    found.problems.push_back({kind, "", std::move(message), loader_.rebuild_advice()});
  };
  // A kernel that allows forced loads takes a module with no vermagic or no CRCs, and is tainted.
  const auto lacks = [&](const char* kind, const std::string& what) {
    if (!kernel_.enabled("CONFIG_MODULE_FORCE_LOAD")) return refuse(kind, "it has no " + what);
    found.notes.push_back(fmt::format("it has no {}, so loading it will taint the kernel", what));
  };
  if (!kernel_.arch().empty() && module.arch != kernel_.arch()) {
    refuse("arch",
           fmt::format("it is built for {}, and the kernel for {}",
                       module.arch.empty() ? "another architecture" : module.arch, kernel_.arch()));
  }
  const bool versioned = kernel_.enabled("CONFIG_MODVERSIONS");
  const Versions::Form form = module.versions.form;
  if (!module.vermagic) {
    lacks("vermagic", "vermagic");
  } else if (!vermagic_matches(*module.vermagic, loader_.vermagic,
                               versioned && form != Versions::Form::none)) {
    refuse("vermagic",
           fmt::format("version magic '{}' should be '{}'", *module.vermagic, loader_.vermagic));
  } else if (*module.vermagic != loader_.vermagic) {
    const std::string built = fmt::format("it was built for {}", words(*module.vermagic).at(0));
    if (form == Versions::Form::extended) {
      found.doubts.push_back(
          built + ", and has extended modversions only, with which the release may count");
    } else {
      found.notes.push_back(built + "; the kernel goes by the CRCs and ignores that");
    }
  }
  if (versioned && form == Versions::Form::none) lacks("crc", "symbol CRCs");
  if (versioned && form == Versions::Form::unreadable) {
    found.doubts.emplace_back("its table of symbol CRCs is in a form that kfeat does not know");
  }
  const auto lacks_crcs = [&](const std::string& kind) {
    return !module.elf->section("__ksymtab" + kind).value_or("").empty() &&
           !module.elf->section("__kcrctab" + kind);
  };
  if (versioned && (lacks_crcs("") || lacks_crcs("_gpl"))) lacks("crc", "CRCs for its exports");
}

void Verifier::check_import(const ModuleFile& module, const std::string& symbol, bool weak,
                            Verification& found) {
  const Provider& provider = providers_.find(symbol);
  if (!provider.absence.empty()) {
    if (weak) return;
    found.problems.push_back(
        {"unknown", symbol, fmt::format("unknown symbol {}: {}", symbol, provider.absence),
         loader_.rebuild_advice() +
             " and its RDMA stack; for a symbol of another "
             "out-of-tree module, pass that module's Module.symvers as --symvers"});
    return;
  }
  if (!licence_allows(module.is_gpl_compatible(), provider.entry.gpl_only.value_or(true))) {
    if (!provider.entry.gpl_only) {
      found.doubts.push_back(
          fmt::format("{} does not show whether {} is GPL-only", provider.module, symbol));
    } else if (weak) {
      return;
    } else {
      found.problems.push_back(
          {"gpl", symbol,
           fmt::format("{} is GPL-only, and the module's licence is '{}'", symbol, module.license),
           "do without it, or give the module a GPL-compatible MODULE_LICENSE if that is true"});
    }
  }
  check_crc(module, symbol, provider, found);
  check_namespace(module, symbol, provider, found);
  if (provider.module == "vmlinux") return;
  const bool first =
      found.needs.emplace(provider.module, provider.file != nullptr ? provider.file->path : "")
          .second;
  if (!first || provider.file == nullptr || provider.file == &module) return;
  const Verification& needed = verify(*provider.file);
  for (const auto& doubt : needed.doubts)
    append_new(found.doubts, fmt::format("{}: {}", provider.module, doubt));
  found.needs.insert(needed.needs.begin(), needed.needs.end());
  if (needed.problems.empty()) return;
  found.problems.push_back(
      {"dependency", symbol,
       fmt::format("it needs {}, which will not load: {}", provider.file->path.string(),
                   needed.problems[0].message),
       "install all the modules of one stack for this kernel, and run depmod"});
}

void Verifier::check_crc(const ModuleFile& module, const std::string& symbol,
                         const Provider& provider, Verification& found) {
  const Versions& versions = module.versions;
  if (!kernel_.enabled("CONFIG_MODVERSIONS") || versions.form == Versions::Form::none ||
      versions.form == Versions::Form::unreadable) {
    return;
  }
  const auto recorded = versions.crcs.find(symbol);
  if (provider.entry.crc == 0) {
    append_new(found.doubts,
               fmt::format("the target records no CRCs for the symbols of {}", provider.module));
  } else if (recorded == versions.crcs.end()) {
    const std::string message = "no symbol version for " + symbol;
    // Linux 4.9 made this a warning.
    if (loader_.is_at_least("4.9")) return found.notes.push_back(message);
    found.problems.push_back(
        {"crc", symbol, message, loader_.rebuild_advice() + ", with its Module.symvers in place"});
  } else if (recorded->second != provider.entry.crc) {
    // On another kernel the RDMA symbols differ too, whatever the stack.
    const bool other_kernel = !is_rdma_module(provider.module) ||
                              std::ranges::any_of(found.problems, [](const auto& problem) {
                                return problem.symbol == "module_layout";
                              });
    found.problems.push_back(
        {"crc", symbol,
         fmt::format(
             "disagrees about version of symbol {}: the module has 0x{:08x}, {} has 0x{:08x}",
             symbol, recorded->second, provider.module, provider.entry.crc),
         other_kernel ? "it was built against another kernel; " + loader_.rebuild_advice()
                      : crc_fix(module, symbol, recorded->second, provider),
         recorded->second, provider.entry.crc});
  }
}

std::string Verifier::crc_fix(const ModuleFile& module, const std::string& symbol, uint32_t crc,
                              const Provider& provider) {
  std::string built = providers_.stack_with(symbol, crc);
  if (built.empty()) {
    built = has(module.depends, "mlx_compat") ? "an MLNX_OFED that is not on this machine"
                                              : "another RDMA stack (an OFED, or another kernel's)";
  }
  std::string target = providers_.stack_with(symbol, provider.entry.crc);
  if (target.empty()) {
    target = fmt::format("another RDMA stack, in {}",
                         provider.file != nullptr ? provider.file->path.string() : provider.module);
  }
  const std::string o2ib = providers_.o2ib_for(symbol, provider.entry.crc);
  return fmt::format(
      "it was built against {}, and the target has {}; run 'kfeat configure --with-o2ib={}' "
      "and rebuild with kfeat.mk included",
      built, target, o2ib.empty() ? "DIR" : o2ib);
}

void Verifier::check_namespace(const ModuleFile& module, const std::string& symbol,
                               const Provider& provider, Verification& found) const {
  const std::string& name_space = provider.entry.name_space;
  const bool reserved = loader_.has_module_namespaces && is_reserved_namespace(name_space);
  if (name_space.empty() || (reserved ? is_reserved_for(name_space, module.name)
                                      : has(module.imported_namespaces, name_space))) {
    return;
  }
  const std::string message =
      reserved
          ? describe_reservation(symbol, name_space)
          : fmt::format("it uses {} from namespace {}, but does not import it", symbol, name_space);
  if (kernel_.enabled("CONFIG_MODULE_ALLOW_MISSING_NAMESPACE_IMPORTS"))
    return found.notes.push_back(message);
  found.problems.push_back(
      {"namespace", symbol, message,
       reserved ? "do without that symbol"
                : fmt::format("add MODULE_IMPORT_NS({}), in quotes since Linux 6.13", name_space)});
}

}  // namespace kfeat
