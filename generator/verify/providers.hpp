#pragma once

#include <list>

#include "base/binary/kmod.hpp"
#include "base/binary/module_file.hpp"
#include "target/toolchain/target.hpp"

namespace kfeat {

/// Where an import would come from on the target.
struct Provider {
  std::string module;  ///< "vmlinux", or a module's name
  ModuleExport entry;
  const ModuleFile* file = nullptr;  ///< with a modules root, the file that modprobe would pick
  std::string absence;               ///< Why nothing provides it; empty if something does.
  bool from_extra_symvers = false;
  const ModuleFile* built = nullptr;  ///< for an extra Module.symvers, the file that lies beside it

  /// The module's file, wherever it was found; null if there is none at hand.
  const ModuleFile* any_file() const { return file != nullptr ? file : built; }
};

/// The symbols that the target offers to modules.
class Providers {
 public:
  /// `extra_symvers` are those of other out-of-tree modules. With a `modules_root`, the modules
  /// there stand in for all but vmlinux's lines of Module.symvers.
  Providers(Target& target, const Strings& extra_symvers, const std::string& modules_root,
            Context& context);

  const Provider& find(const std::string& symbol);
  /// The names of all modules that export the symbol, with "vmlinux" for the kernel itself.
  Strings exporters(const std::string& symbol);
  /// The keys of the modinfo of the built-in module of this name. There are none if the kernel has
  /// no such module, or if its modules.builtin.modinfo is not at hand.
  Strings builtin_modinfo(const std::string& name);
  /// The RDMA stack that gives the symbol this CRC, in words; empty if none at hand does.
  std::string stack_with(const std::string& symbol, uint32_t crc);
  /// What to pass as --with-o2ib to build against that stack; empty if none at hand does.
  std::string o2ib_for(const std::string& symbol, uint32_t crc);

 private:
  Provider look_up(const std::string& symbol);
  const ModuleFile& read(const fs::path& path);
  const ModuleFile* find_built(const std::string& symbol, const Export& entry,
                               const fs::path& folder);
  Provider find_installed(const std::string& symbol);
  const Ofed* ofed_with(const std::string& symbol, uint32_t crc);

  Target& target_;
  Context& context_;
  std::list<std::pair<Symvers, fs::path>> extra_;  ///< each with its folder
  std::map<std::string, Provider> found_;
  std::optional<std::string> builtin_modinfo_;
  std::optional<ModuleIndex> index_;
  std::map<fs::path, ModuleFile> files_;
  std::optional<std::list<std::pair<Ofed, std::unique_ptr<Symvers>>>> ofeds_;
};

}  // namespace kfeat
