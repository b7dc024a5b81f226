#include "module/providers.hpp"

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
  for (const auto& file : extra_symvers) extra_.emplace_back(read_input(user_path(file)), file);
  if (!modules_root.empty()) index_.emplace(user_path(modules_root), target.kernel().release);
}

Provider Providers::find(const std::string& symbol) {
  const Export* own = target_.kernel_symvers().find(symbol);
  if (own != nullptr && own->module == "vmlinux" && (index_ || !target_.stack().ofed))
    return from_symvers(*own);
  for (const auto& symvers : extra_) {
    if (const Export* entry = symvers.find(symbol)) return from_symvers(*entry);
  }
  if (index_) return find_installed(symbol);
  const ExportLookup found = target_.find_export(symbol, true);
  if (found.entry == nullptr) return {.absence = "nothing on the target exports it"};
  // Whether this module may use a reserved symbol is for its name to decide.
  if (!found.obstacle.empty() && !found.entry->reserved()) return {.absence = found.obstacle};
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
  if (!files_.contains(paths[0].second))
    files_.emplace(paths[0].second, ModuleFile::read(paths[0].second, context_));
  const ModuleFile& file = files_.at(paths[0].second);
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
