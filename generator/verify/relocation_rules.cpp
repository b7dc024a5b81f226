#include <elf.h>

#include <array>

#include "verify/file_rules.hpp"

namespace kfeat {
namespace {

// The flag of a live patch's relocations, which are applied when the patched code is there.
constexpr uint64_t kLivepatchRelocations = 0x00100000;

// The bytes that a relocation writes on x86-64, or 0 for a type that the loader does not know.
size_t x86_width(uint32_t type) {
  if (type == R_X86_64_64 || type == R_X86_64_PC64) return 8;
  constexpr std::array<uint32_t, 4> kNarrow = {R_X86_64_32, R_X86_64_32S, R_X86_64_PC32,
                                               R_X86_64_PLT32};
  return has(kNarrow, type) ? 4 : 0;
}

// arm64's loader knows the static relocations that need no global offset table. Their numbers are
// consecutive, but for two gaps.
bool arm64_knows(uint32_t type) {
  constexpr uint32_t kOtherNone = 256;
  return type == R_AARCH64_NONE || (type >= kOtherNone && type <= R_AARCH64_CONDBR19) ||
         (type >= R_AARCH64_JUMP26 && type <= R_AARCH64_MOVW_PREL_G3) ||
         type == R_AARCH64_LDST128_ABS_LO12_NC;
}

// Applies the rules to one module's relocations, and reports each rule once for each type.
class RelocationRules {
 public:
  RelocationRules(const ModuleFile& module, const Loader& loader, Verification& found)
      : elf_(*module.elf), loader_(loader), found_(found), symbols_(elf_.symbol_table()) {}

  void check(const ElfSection& table, const ElfSection& target) {
    const Kernel& kernel = loader_.kernel;
    const bool rela = table.type == SHT_RELA;
    if (kernel.enabled(rela ? "CONFIG_MODULES_USE_ELF_REL" : "CONFIG_MODULES_USE_ELF_RELA") &&
        !kernel.enabled(rela ? "CONFIG_MODULES_USE_ELF_RELA" : "CONFIG_MODULES_USE_ELF_REL")) {
      found_.problems.push_back(
          {"relocation", "",
           fmt::format(
               "its section {} has relocations in the form {}, which the kernel does not read",
               table.name, rela ? "RELA" : "REL"),
           loader_.rebuild_advice()});
      return;
    }
    const uint16_t machine = elf_.header().machine;
    for (const auto& entry : elf_.relocations(table)) {
      if (entry.symbol >= symbols_.size()) {
        report(Rule::present, entry, target, "names a symbol that does not exist");
      } else if (machine == EM_X86_64) {
        check_x86(entry, target);
      } else if (machine == EM_AARCH64) {
        check_arm64(entry, target);
      }
    }
  }

 private:
  static constexpr const char* kUnknown = "is unknown to the kernel's loader";
  static constexpr const char* kOverflows = "overflows: it is too narrow for a kernel address";

  void check_x86(const ElfRelocation& entry, const ElfSection& target) {
    if (entry.type == R_X86_64_NONE) return;
    const size_t width = x86_width(entry.type);
    if (width == 0) {
      // Since Linux 6.15, the loader may take this type for the sake of older clangs.
      const bool perhaps = entry.type == R_X86_64_REX_GOTPCRELX && loader_.is_at_least("6.15") &&
                           loader_.kernel.enabled("CONFIG_CC_IS_CLANG");
      return report(perhaps ? Rule::unknown : Rule::present, entry, target, kUnknown);
    }
    if (entry.type == R_X86_64_PC64) report(loader_.refuses_pc64, entry, target, kUnknown);
    if (entry.type == R_X86_64_PLT32) report(loader_.refuses_plt32, entry, target, kUnknown);
    const std::string_view place =
        target.bytes.substr(std::min<uint64_t>(entry.offset, target.bytes.size()), width);
    if (place.find_first_not_of('\0') != std::string_view::npos)
      report(loader_.refuses_filled_relocation, entry, target, "points to bytes that are not zero");
    if (entry.type == R_X86_64_32 || entry.type == R_X86_64_32S) check_x86_range(entry, target);
  }

  void check_x86_range(const ElfRelocation& entry, const ElfSection& target) {
    const ElfSymbol& symbol = symbols_[entry.symbol];
    const uint64_t value = symbol.value + entry.addend;
    if (symbol.section_index == SHN_ABS) {
      const uint64_t shifted = entry.type == R_X86_64_32S ? value + (uint64_t{1} << 31) : value;
      if (shifted > UINT32_MAX) report(Rule::present, entry, target, kOverflows);
    } else if (entry.type == R_X86_64_32 && is_address(entry) &&
               symbol.section != ".data..percpu") {
      // A per-CPU variable has a small address here, and an import may be one.
      report(symbol.undefined ? Rule::unknown : Rule::present, entry, target, kOverflows);
    }
  }

  void check_arm64(const ElfRelocation& entry, const ElfSection& target) {
    constexpr std::array<uint32_t, 5> kNarrowAddresses = {
        R_AARCH64_ABS32, R_AARCH64_ABS16, R_AARCH64_MOVW_UABS_G0, R_AARCH64_MOVW_UABS_G1,
        R_AARCH64_MOVW_UABS_G2};
    if (!arm64_knows(entry.type)) {
      report(Rule::present, entry, target, kUnknown);
    } else if (has(kNarrowAddresses, entry.type) && is_address(entry)) {
      report(Rule::present, entry, target, kOverflows);
    }
  }

  // Whether the symbol will be a place in the kernel's memory, and neither a constant nor null.
  bool is_address(const ElfRelocation& entry) const {
    const ElfSymbol& symbol = symbols_[entry.symbol];
    return entry.symbol != 0 && symbol.section_index != SHN_ABS &&
           !(symbol.undefined && symbol.weak);
  }

  void report(Rule rule, const ElfRelocation& entry, const ElfSection& target, const char* what) {
    if (rule == Rule::absent || !reported_.emplace(rule, entry.type, what).second) return;
    const std::string symbol(entry.symbol < symbols_.size() ? symbols_[entry.symbol].name : "");
    found_.add(rule, {"relocation", symbol,
                      fmt::format("a relocation of type {} in {}{} {}", entry.type, target.name,
                                  symbol.empty() ? "" : " for " + symbol, what),
                      "compile every object of the module with the kernel's own flags, and so "
                      "without -fPIC, -fPIE or another -mcmodel"});
  }

  const ElfFile& elf_;
  const Loader& loader_;
  Verification& found_;
  std::vector<ElfSymbol> symbols_;
  std::set<std::tuple<Rule, uint32_t, std::string_view>> reported_;
};

}  // namespace

void check_relocations(const ModuleFile& module, const Loader& loader, Verification& found) {
  RelocationRules rules(module, loader, found);
  const auto sections = module.elf->sections();
  for (const auto& table : sections) {
    if (table.type != SHT_REL && table.type != SHT_RELA) continue;
    // The loader leaves alone the sections that it does not load, such as debugging information.
    if (table.info >= sections.size() || (sections[table.info].flags & SHF_ALLOC) == 0) continue;
    if ((table.flags & kLivepatchRelocations) == 0) rules.check(table, sections[table.info]);
  }
}

}  // namespace kfeat
