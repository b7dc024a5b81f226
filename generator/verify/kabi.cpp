#include "verify/kabi.hpp"

#include "base/binary/modules_root.hpp"
#include "verify/loader.hpp"

namespace kfeat {
namespace {

// The names of the list for the kernel's architecture, which they spell as rpm does.
Strings stablelist_names(const Kernel& kernel) {
  std::string arch = kernel.arch();
  if (arch == "arm64") arch = "aarch64";
  if (arch == "s390") arch = "s390x";
  if (arch == "riscv") arch = "riscv64";
  if (arch == "powerpc") arch = kernel.enabled("CONFIG_CPU_LITTLE_ENDIAN") ? "ppc64le" : "ppc64";
  Strings names;
  if (contains(kernel.release, ".x86_64_v2")) names.emplace_back("Module.kabi_x86_64_v2");
  append(names, {"Module.kabi_" + arch, "kabi_stablelist_" + arch, "kabi_whitelist_" + arch,
                 "Module.kabi"});
  return names;
}

std::vector<fs::path> stablelist_places_in_tree(const Kernel& kernel) {
  std::vector<fs::path> places;
  for (const fs::path& tree : {kernel.objects, kernel.source, kernel.objects / "source"}) {
    if (tree.empty()) continue;
    for (const char* folder : {"", "kabi", "redhat/kabi", "almalinux"}) {
      for (const auto& name : stablelist_names(kernel)) places.push_back(tree / folder / name);
    }
  }
  return places;
}

}  // namespace

Stablelist::Stablelist(const fs::path& file) : file_(file) {
  const std::string text = read_input(file);
  size_t number = 0;
  for (const auto line : lines(text)) {
    ++number;
    const Strings fields = words(line.substr(0, line.find('#')));
    if (fields.empty()) continue;
    char* end = nullptr;
    const auto crc = static_cast<uint32_t>(strtoull(fields[0].c_str(), &end, 16));
    if (fields[0].starts_with('[') && fields.back().ends_with(']')) {
      heading_ = fields[0];
    } else if (fields.size() == 1 && is_identifier(fields[0])) {
      crcs_.emplace(fields[0], 0);
    } else if (fields.size() > 1 && fields[0].starts_with("0x") && *end == '\0') {
      crcs_[fields[1]] = crc;
    } else {
      throw bad_input("{}:{}: this is no line of a kABI stablelist: {}", file.string(), number,
                      printable(std::string(line.substr(0, 120))));
    }
  }
  if (crcs_.empty()) throw bad_input("the kABI stablelist {} has no symbols", file.string());
}

Stablelist Stablelist::find(const Target& target) {
  const Kernel& kernel = target.kernel();
  for (const auto& place : stablelist_places_in_tree(kernel)) {
    if (is_file(place)) return Stablelist(place);
  }
  const std::string& typed = target.options().modules_root;
  const ModulesRoot root(typed.empty() ? system_root() : user_path(typed), kernel.release);
  const RhelVersion rhel = rhel_version(kernel);
  constexpr const char* kAdvice =
      "fix: install the kernel's kernel-abi-stablelists package, or pass --kabi FILE";
  // Since RHEL 9 each minor release has a list of its own, and kabi-current is the newest.
  const std::string own_folder = fmt::format("kabi-rhel{}{}", rhel.major, rhel.minor);
  for (const fs::path& folder : {fs::path(own_folder), fs::path("kabi-current")}) {
    for (const auto& name : stablelist_names(kernel)) {
      const fs::path place = root.in_modules(folder / name);
      if (!is_file(place)) continue;
      Stablelist list(place);
      if (rhel.major != 0 && list.heading_.starts_with("[rhel") &&
          !list.heading_.starts_with(fmt::format("[rhel{}", rhel.major))) {
        throw broken("cannot tell the kABI of {}: {} is the list of another release, {}\n{}",
                     kernel.release, place.string(), list.heading_, kAdvice);
      }
      return list;
    }
  }
  throw broken("cannot tell the kABI of {}: there is no stablelist in {} or in {}\n{}",
               kernel.release, kernel.objects.string(),
               typed.empty() ? (system_root() / "lib/modules/kabi-current").string()
                             : root.in_modules("kabi-current").string(),
               kAdvice);
}

KabiUse Stablelist::compare(const ModuleFile& module,
                            const std::set<std::string>& elsewhere) const {
  if (module.elf->symbols().empty()) {
    throw finding("{} has no symbol table, since it was stripped, so it loads on no kernel",
                  module.path.string());
  }
  KabiUse use{file_};
  for (const auto& import : module.imports) {
    const std::string& symbol = import.first;
    const auto listed = crcs_.find(symbol);
    if (elsewhere.contains(symbol)) {
      use.not_from_kernel.push_back(symbol);
    } else if (listed == crcs_.end()) {
      use.off_list.push_back(symbol);
    } else {
      use.on_list.push_back(symbol);
      const auto own = module.versions.crcs.find(symbol);
      if (listed->second != 0 && own != module.versions.crcs.end() && own->second != listed->second)
        use.other_crc.push_back(symbol);
    }
  }
  return use;
}

std::set<std::string> symbols_beside_kernel(Target& target, const Strings& extra_symvers) {
  std::set<std::string> symbols;
  const auto add = [&](const Symvers& symvers) {
    for (const auto& symbol : symvers.symbols()) {
      // A line for vmlinux is the kernel's own, in whichever file it stands.
      const Export* entry = symvers.find(symbol);
      if (entry != nullptr && entry->module != "vmlinux") symbols.insert(symbol);
    }
  };
  if (target.stack().ofed && is_file(target.stack().ofed->symvers())) add(*target.ofed_symvers());
  for (const auto& file : extra_symvers) add(Symvers(read_input(user_path(file)), file));
  return symbols;
}

}  // namespace kfeat
