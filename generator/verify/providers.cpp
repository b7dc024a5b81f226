#include "verify/providers.hpp"

#include "target/trees/import_rules.hpp"

namespace kfeat {
namespace {

Provider from_symvers(const Export& entry) {
  return {module_name(entry.module), {entry.crc, entry.gpl_only, std::string(entry.name_space)}};
}

bool has_crc(const Symvers& symvers, const std::string& symbol, uint32_t crc) {
  const Export* entry = symvers.find(symbol);
  return entry != nullptr && entry->crc == crc;
}

}  // namespace

Providers::Providers(Target& target, const Strings& extra_symvers, const std::string& modules_root,
                     Context& context)
    : target_(target), context_(context) {
  for (const auto& file : extra_symvers) {
    const fs::path path = user_path(file);
    extra_.emplace_back(std::piecewise_construct, std::forward_as_tuple(read_input(path), file),
                        std::forward_as_tuple(real_path(path).parent_path()));
  }
  if (!modules_root.empty()) index_.emplace(user_path(modules_root), target.kernel().release);
}

const Provider& Providers::find(const std::string& symbol) {
  const auto known = found_.find(symbol);
  return known != found_.end() ? known->second
                               : found_.emplace(symbol, look_up(symbol)).first->second;
}

Strings Providers::exporters(const std::string& symbol) {
  const Export* own = target_.kernel_symvers().find(symbol);
  if (own != nullptr && own->module == "vmlinux") return {"vmlinux"};
  Strings names;
  for (const auto& extra : extra_) {
    if (const Export* entry = extra.first.find(symbol))
      append_new(names, module_name(entry->module));
  }
  if (index_) {
    for (const auto& module : index_->lookup("symbol:" + symbol)) append_new(names, module.first);
    return names;
  }
  const ExportLookup found = target_.find_export(symbol, true);
  if (found.entry != nullptr &&
      (found.obstacle.empty() || is_reserved_namespace(found.entry->name_space)))
    append_new(names, module_name(found.entry->module));
  return names;
}

Strings Providers::builtin_modinfo(const std::string& name) {
  if (!builtin_modinfo_) {
    const fs::path folder = index_ ? index_->folder() : target_.kernel().objects;
    builtin_modinfo_ = try_read(folder / "modules.builtin.modinfo").value_or("");
  }
  const std::string prefix = name + ".";
  Strings keys;
  for (const auto entry : split(*builtin_modinfo_, '\0')) {
    if (entry.starts_with(prefix))
      keys.emplace_back(entry.substr(0, entry.find('=')).substr(prefix.size()));
  }
  return keys;
}

const ModuleFile& Providers::read(const fs::path& path) {
  if (!files_.contains(path)) files_.emplace(path, ModuleFile::read(path, context_));
  return files_.at(path);
}

// Module.symvers names a module by its path at build time, which may be relative or out of date.
const ModuleFile* Providers::find_built(const std::string& symbol, const Export& entry,
                                        const fs::path& folder) {
  const fs::path named(entry.module);
  for (const fs::path& stem : {folder / named.filename(), folder / named}) {
    for (const char* suffix : {".ko", ".ko.xz", ".ko.zst", ".ko.gz"}) {
      try {
        if (!is_file(stem.string() + suffix)) continue;
        const ModuleFile& file = read(stem.string() + suffix);
        const auto found = file.exports.find(symbol);
        if (found != file.exports.end() && found->second.crc == entry.crc) return &file;
      } catch (const Error&) {
        continue;  // The user did not name this file, so one that is unreadable counts as absent.
      }
    }
  }
  return nullptr;
}

Provider Providers::look_up(const std::string& symbol) {
  const Export* own = target_.kernel_symvers().find(symbol);
  if (own != nullptr && own->module == "vmlinux" && (index_ || !target_.stack().ofed))
    return from_symvers(*own);
  for (const auto& [symvers, folder] : extra_) {
    const Export* entry = symvers.find(symbol);
    if (entry == nullptr) continue;
    Provider provider = from_symvers(*entry);
    provider.from_extra_symvers = true;
    provider.built = find_built(symbol, *entry, folder);
    return provider;
  }
  if (index_) return find_installed(symbol);
  const ExportLookup found = target_.find_export(symbol, true);
  if (found.entry == nullptr) return {.absence = "nothing on the target exports it"};
  // A reserved symbol is there, and the verifier checks whether it is reserved for the module.
  if (!found.obstacle.empty() && !is_reserved_namespace(found.entry->name_space))
    return {.absence = found.obstacle};
  return from_symvers(*found.entry);
}

Provider Providers::find_installed(const std::string& symbol) {
  const Export* listed = target_.kernel_symvers().find(symbol);
  const auto paths = index_->lookup("symbol:" + symbol);
  if (paths.empty()) {
    return {.absence =
                fmt::format("no module in {} exports it{}", index_->folder().string(),
                            listed != nullptr ? "; install " + module_name(listed->module) : "")};
  }
  if (!is_file(paths[0].second)) {
    return {.absence =
                fmt::format("depmod's index names {}, which is gone", paths[0].second.string())};
  }
  const ModuleFile& file = read(paths[0].second);
  const auto found = file.exports.find(symbol);
  if (found == file.exports.end()) {
    throw broken(
        "cannot tell: depmod's index says that {} exports {}, and the file does not show it\n"
        "fix: run depmod again",
        file.path.string(), symbol);
  }
  Provider provider{file.name, found->second, &file};
  if (!provider.entry.gpl_only && listed != nullptr && listed->crc == provider.entry.crc) {
    provider.entry.gpl_only = listed->gpl_only;
  }
  return provider;
}

const Ofed* Providers::ofed_with(const std::string& symbol, uint32_t crc) {
  if (!ofeds_) {
    std::vector<Ofed> known = installed_ofeds();
    if (target_.stack().ofed) known.insert(known.begin(), *target_.stack().ofed);
    ofeds_.emplace();
    for (const auto& ofed : known) {
      try {
        ofeds_->emplace_back(ofed,
                             std::make_unique<Symvers>(read_file(ofed.symvers()), ofed.symvers()));
      } catch (const Error&) {
        continue;  // It only helps to name a stack; the verdict does not depend on it.
      }
    }
  }
  for (const auto& [ofed, symvers] : *ofeds_) {
    if (has_crc(*symvers, symbol, crc)) return &ofed;
  }
  return nullptr;
}

std::string Providers::o2ib_for(const std::string& symbol, uint32_t crc) {
  if (has_crc(target_.kernel_symvers(), symbol, crc)) return "kernel";
  const Ofed* ofed = ofed_with(symbol, crc);
  return ofed != nullptr ? ofed->path.string() : "";
}

std::string Providers::stack_with(const std::string& symbol, uint32_t crc) {
  if (has_crc(target_.kernel_symvers(), symbol, crc)) return "the kernel's own RDMA stack";
  const Ofed* ofed = ofed_with(symbol, crc);
  if (ofed == nullptr) return "";
  return fmt::format("the OFED {}in {}", ofed->version.empty() ? "" : ofed->version + " ",
                     ofed->path.string());
}

}  // namespace kfeat
