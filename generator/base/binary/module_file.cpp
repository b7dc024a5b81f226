#include "base/binary/module_file.hpp"

#include "base/binary/archive.hpp"
#include "base/binary/kmod.hpp"

namespace kfeat {
namespace {

constexpr size_t kMaxModuleBytes = size_t{1} << 30;

std::string string_at(std::string_view strings, uint64_t offset) {
  const std::string_view text = strings.substr(std::min<uint64_t>(offset, strings.size()));
  return std::string(text.substr(0, text.find('\0')));
}

// libkmod gives neither an export's GPL flag nor its namespace; the symbol table has both.
void read_symbols(const ElfFile& elf, const KmodInfo& info, ModuleFile& module) {
  constexpr std::string_view kEntry = "__ksymtab_";
  constexpr std::string_view kNamespace = "__kstrtabns_";
  const bool flags_elsewhere = elf.section("__kflagstab").has_value();
  for (const auto& symbol : elf.symbols()) {
    if (symbol.undefined) {
      // x86 assemblers leave this behind, and the loader ignores it.
      if (symbol.name != "_GLOBAL_OFFSET_TABLE_" && symbol.name != ".TOC.") {
        if (module.imports.emplace(symbol.name, symbol.weak).second)
          module.import_order.emplace_back(symbol.name);
      }
    } else if (symbol.name.starts_with(kEntry) && symbol.section.starts_with("__ksymtab")) {
      const std::string name(symbol.name.substr(kEntry.size()));
      ModuleExport& entry = module.exports[name];
      if (!flags_elsewhere) entry.gpl_only = symbol.section.ends_with("_gpl");
      if (const auto found = info.exports.find(name); found != info.exports.end())
        entry.crc = found->second;
    } else if (symbol.name.starts_with(kNamespace)) {
      module.exports[std::string(symbol.name.substr(kNamespace.size()))].name_space =
          string_at(elf.section(symbol.section).value_or(""), symbol.value);
    }
  }
}

// The strings that each entry of an export table points to: its name, and perhaps its namespace.
std::vector<Strings> export_entries(const ElfFile& elf, const ElfSection& relocations) {
  constexpr std::string_view kStrings = "__ksymtab_strings";
  const std::string_view strings = elf.section(kStrings).value_or("");
  const auto symbols = elf.symbol_table();
  auto pointers = elf.relocations(relocations);
  std::ranges::sort(pointers, {}, &ElfRelocation::offset);
  std::vector<Strings> entries;
  for (const auto& pointer : pointers) {
    if (pointer.symbol >= symbols.size()) continue;
    const ElfSymbol& symbol = symbols[pointer.symbol];
    // An entry begins with the pointer to what it exports.
    if (symbol.section != kStrings) {
      entries.emplace_back();
    } else if (!entries.empty()) {
      entries.back().push_back(string_at(strings, symbol.value + pointer.addend));
    }
  }
  return entries;
}

// "strip --strip-unneeded" removes the symbols that mark the exports, and the module still loads.
// Its export tables must then be read as the loader reads them.
void read_unmarked_exports(const ElfFile& elf, const KmodInfo& info, ModuleFile& module) {
  const auto is_marked = [](const auto& entry) { return entry.second.gpl_only.has_value(); };
  if (std::ranges::any_of(module.exports, is_marked)) return;
  for (const auto& section : elf.sections()) {
    const bool gpl = section.name == ".rela__ksymtab_gpl";
    if (!gpl && section.name != ".rela__ksymtab") continue;
    const std::string_view crcs = elf.section(gpl ? "__kcrctab_gpl" : "__kcrctab").value_or("");
    const auto entries = export_entries(elf, section);
    for (size_t i = 0; i < entries.size(); ++i) {
      if (entries[i].empty()) continue;
      ModuleExport& entry = module.exports[entries[i][0]];
      if (entries[i].size() > 1) entry.name_space = entries[i][1];
      if (!elf.section("__kflagstab")) entry.gpl_only = gpl;
      if (crcs.size() == 4 * entries.size())
        entry.crc = static_cast<uint32_t>(elf.number(crcs.substr(4 * i, 4)));
      // Before Linux 5.19 the table of CRCs is empty until it is relocated.
      const auto listed = info.exports.find(entries[i][0]);
      if (entry.crc == 0 && listed != info.exports.end()) entry.crc = listed->second;
    }
  }
}

void read_modinfo(const KmodInfo& info, ModuleFile& module) {
  for (const auto& [key, value] : info.modinfo) {
    if (key == "name") module.name = value;
    if (key == "vermagic" && !module.vermagic) module.vermagic = value;
    if (key == "license" && module.license.empty()) module.license = value;
    if (key == "livepatch") module.is_livepatch = true;
    if (key == "import_ns") module.imported_namespaces.push_back(value);
    if (key == "depends") module.depends = words(replace_all(value, ",", " "));
  }
}

}  // namespace

ModuleFile ModuleFile::read(const fs::path& path, Context& context) {
  const auto refuse = [&](std::string_view cause) {
    return bad_input("{} is not a kernel module: {}", path.string(), cause);
  };
  std::shared_ptr<const ElfFile> elf;
  std::string image = read_decompressed(path, kMaxModuleBytes);
  try {
    elf = std::make_shared<const ElfFile>(std::move(image), "it");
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
  if (!info)
    throw refuse(elf->section(".modinfo") ? "it is damaged" : "it has no .modinfo section");

  ModuleFile module{path, module_name(path.native()), elf->arch()};
  read_modinfo(*info, module);
  read_symbols(*elf, *info, module);
  read_unmarked_exports(*elf, *info, module);
  module.versions = read_versions(*elf);
  module.is_signed = elf->image().ends_with(kSignatureMarker);
  module.elf = std::move(elf);
  return module;
}

bool is_gpl_compatible(std::string_view license) {
  return has(Strings{"GPL", "GPL v2", "GPL and additional rights", "Dual BSD/GPL", "Dual MIT/GPL",
                     "Dual MPL/GPL"},
             license);
}

std::string module_name(std::string_view path) {
  const std::string file = fs::path(path).filename();
  return replace_all(file.substr(0, file.find(".ko")), "-", "_");
}

}  // namespace kfeat
