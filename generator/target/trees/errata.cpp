#include "target/trees/errata.hpp"

#include "base/binary/kmod.hpp"
#include "base/binary/module_file.hpp"
#include "target/trees/symvers.hpp"

namespace kfeat {
namespace {

// The folder of this release's modules; empty if there is none.
fs::path modules_folder(const fs::path& root, const std::string& release) {
  for (const char* below : {"lib/modules", "usr/lib/modules", ".", ".."}) {
    if (is_folder(root / below / release)) return root / below / release;
  }
  return {};
}

void find_modules(const fs::path& folder, std::vector<fs::path>& found) {
  for (const auto& path : list_folder(folder)) {
    const bool is_module = path.extension() == ".ko" || path.stem().extension() == ".ko";
    if (is_module) found.push_back(path);
    if (!is_module && !fs::is_symlink(path) && is_folder(path)) find_modules(path, found);
  }
}

// The release in a path such as lib/modules/RELEASE/extra/mlnx-ofa_kernel/ib_core.ko.
std::string release_above(const fs::path& module) {
  for (fs::path dir = module.parent_path(); dir.has_relative_path(); dir = dir.parent_path()) {
    if (has(Strings{"extra", "updates", "weak-updates", "kernel"}, dir.filename().string()))
      if (std::string name = dir.parent_path().filename(); is_digit(name[0])) return name;
  }
  return "";
}

}  // namespace

std::optional<LinkedStack> find_linked_stack(const Kernel& kernel, const fs::path& root,
                                             Context& context) {
  const fs::path folder = modules_folder(root, kernel.release);
  const auto is_there = [&](const char* name) { return path_exists(folder / name); };
  if (folder.empty() ||
      std::ranges::none_of(std::array{"weak-updates", "extra", "updates"}, is_there))
    return std::nullopt;
  const Strings& core = ofed_layout().core_modules;
  std::vector<fs::path> modules;
  if (is_there("modules.dep.bin")) {
    // depmod's configuration decides whether the links or the kernel's own modules win.
    const ModuleIndex index(root, kernel.release);
    for (const auto& name : core) {
      for (const auto& entry : index.lookup(name)) modules.push_back(entry.second);
    }
  } else {
    find_modules(folder / "weak-updates", modules);
    std::erase_if(modules,
                  [&](const fs::path& path) { return !has(core, module_name(path.native())); });
  }
  for (fs::path module : modules) {
    if (fs::is_symlink(module))
      module = (module.parent_path() / fs::read_symlink(module)).lexically_normal();
    std::string built_for = release_above(module);
    // A copy in place of a link tells by its vermagic.
    if (built_for == kernel.release &&
        !is_within(real_path(module), real_path(folder / "kernel")) && is_file(module))
      built_for = split(ModuleFile::read(module, context).vermagic.value_or(""), ' ')[0];
    if (!built_for.empty() && built_for != kernel.release) return LinkedStack{built_for, module};
  }
  return std::nullopt;
}

std::string crc_conflict(const Ofed& ofed, const Kernel& kernel, const fs::path& root,
                         Context& context) {
  const fs::path kernel_file = kernel.objects / "Module.symvers";
  if (!is_file(kernel_file) || !is_file(ofed.symvers())) return "";
  const Symvers own(read_file(ofed.symvers()), ofed.symvers());
  std::vector<fs::path> modules;
  find_modules(ofed.path, modules);
  // An OFED that was unpacked from its rpms has its modules beside it, and not under `root`.
  const std::string unpacked = ofed.path.native().substr(0, ofed.path.native().rfind("usr/src/"));
  for (const fs::path& base : std::set<fs::path>{root / "", unpacked}) {
    const fs::path folder = modules_folder(base, ofed.kernel);
    for (const char* below : {"extra", "updates"}) {
      if (!folder.empty()) find_modules(folder / below, modules);
    }
  }
  const std::set<std::string> names = own.module_names();
  std::erase_if(modules,
                [&](const fs::path& path) { return !names.contains(module_name(path.native())); });
  if (modules.empty()) return "";

  // Reading the modules is slow, so the verdict is cached.
  Strings key = {"ofed-crcs", kernel_file, ofed.symvers()};
  key.insert(key.end(), modules.begin(), modules.end());
  const auto compare = [&](Inputs& inputs) -> Strings {
    for (const auto& file : {kernel_file, ofed.symvers()}) inputs.content(file);
    const Symvers target(read_file(kernel_file), kernel_file);
    for (const auto& path : modules) {
      inputs.stamp(path);
      const ModuleFile module = ModuleFile::read(path, context);
      for (const auto& [symbol, crc] : module.versions.crcs) {
        const Export* entry = target.find(symbol);
        const bool weak = module.imports.contains(symbol) && module.imports.at(symbol);
        if (own.find(symbol) != nullptr ||
            (entry == nullptr ? weak : entry->crc == crc || entry->crc == 0))
          continue;
        return {fmt::format(
            "{} needs {} with CRC 0x{:08x}, and {} {}", path.string(), symbol, crc, kernel.release,
            entry == nullptr ? "does not export it" : fmt::format("has 0x{:08x}", entry->crc))};
      }
    }
    return {""};
  };
  return context.cache.remember(key, compare).at(0);
}

}  // namespace kfeat
