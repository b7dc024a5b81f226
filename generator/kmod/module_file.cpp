#include "kmod/module_file.hpp"

#include "binary/archive.hpp"
#include "kmod/kmod.hpp"

namespace kfeat {
namespace {

constexpr size_t kMaxModuleBytes = size_t{1} << 30;

// libkmod gives neither an export's GPL flag nor its namespace; the symbol table has both.
void read_symbols(const ElfFile& elf, const KmodInfo& info, ModuleFile& module) {
  constexpr std::string_view kEntry = "__ksymtab_";
  constexpr std::string_view kNamespace = "__kstrtabns_";
  const bool flags_elsewhere = elf.section("__kflagstab").has_value();
  for (const auto& symbol : elf.symbols()) {
    if (symbol.undefined) {
      // x86 assemblers leave this behind, and the loader ignores it.
      if (symbol.name != "_GLOBAL_OFFSET_TABLE_" && symbol.name != ".TOC.") {
        module.imports.emplace(symbol.name, symbol.weak);
      }
    } else if (symbol.name.starts_with(kEntry) && symbol.section.starts_with("__ksymtab")) {
      const std::string name(symbol.name.substr(kEntry.size()));
      ModuleExport& entry = module.exports[name];
      if (!flags_elsewhere) entry.gpl_only = symbol.section.ends_with("_gpl");
      if (const auto found = info.exports.find(name); found != info.exports.end())
        entry.crc = found->second;
    } else if (symbol.name.starts_with(kNamespace)) {
      const std::string_view strings = elf.section(symbol.section).value_or("");
      const std::string_view text = strings.substr(std::min<size_t>(symbol.value, strings.size()));
      module.exports[std::string(symbol.name.substr(kNamespace.size()))].name_space =
          text.substr(0, text.find('\0'));
    }
  }
}

void read_modinfo(const KmodInfo& info, ModuleFile& module) {
  for (const auto& [key, value] : info.modinfo) {
    if (key == "name") module.name = value;
    if (key == "vermagic" && !module.vermagic) module.vermagic = value;
    if (key == "license" && module.license.empty()) module.license = value;
    if (key == "import_ns") module.imported_namespaces.push_back(value);
    if (key == "depends") module.depends = words(replace_all(value, ",", " "));
  }
}

}  // namespace

ModuleFile ModuleFile::read(const fs::path& path, Context& context) {
  const auto refuse = [&](std::string_view cause) {
    return bad_input("{} is not a kernel module: {}", path.string(), cause);
  };
  std::optional<ElfFile> elf;
  std::string image = read_decompressed(path, kMaxModuleBytes);
  try {
    elf.emplace(std::move(image), "it");
  } catch (const Error& error) {
    throw refuse(error.what());
  }
  if (!elf->section(".gnu.linkonce.this_module"))
    throw refuse("it is an object that modpost has not made into a .ko");
  // Which compressions libkmod reads depends on how it was built, so it gets a plain copy.
  const fs::path plain = context.scratch().make_folder() / "module.ko";
  write_file(plain, elf->image());
  const auto info = read_with_kmod(plain);
  fs::remove(plain);
  if (!info) throw refuse("it has no .modinfo section");

  ModuleFile module{path, module_name(path.native()), elf->arch()};
  read_modinfo(*info, module);
  read_symbols(*elf, *info, module);
  module.versions = read_versions(*elf);
  module.is_signed = elf->image().ends_with("~Module signature appended~\n");
  return module;
}

bool ModuleFile::is_gpl_compatible() const {
  return has(Strings{"GPL", "GPL v2", "GPL and additional rights", "Dual BSD/GPL", "Dual MIT/GPL",
                     "Dual MPL/GPL"},
             license);
}

std::string module_name(std::string_view path) {
  const std::string file = fs::path(path).filename();
  return replace_all(file.substr(0, file.find(".ko")), "-", "_");
}

}  // namespace kfeat
