#include <elf.h>

#include "verify/file_rules.hpp"

namespace kfeat {
namespace {

// Whether the header of the BTF is of the one known version, and places its tables inside the data.
bool has_sound_btf_header(const ElfFile& elf, std::string_view btf) {
  constexpr size_t kHeaderSize = 24;
  constexpr uint64_t kMagic = 0xeb9f;
  if (btf.size() < kHeaderSize) return false;
  const auto field = [&](size_t offset, size_t size) {
    return elf.number(btf.substr(offset, size));
  };
  const uint64_t version = field(2, 1);
  const uint64_t flags = field(3, 1);
  const uint64_t header_size = field(4, 4);
  // The types and the strings each have an offset, from the header's end, and a length.
  const uint64_t types_end = header_size + field(8, 4) + field(12, 4);
  const uint64_t strings_end = header_size + field(16, 4) + field(20, 4);
  return field(0, 2) == kMagic && version == 1 && flags == 0 && header_size >= kHeaderSize &&
         std::max(types_end, strings_end) <= btf.size();
}

// The rules on one module's sections.
class SectionRules {
 public:
  SectionRules(const ModuleFile& module, const Loader& loader, Verification& found)
      : module_(module),
        loader_(loader),
        kernel_(loader.kernel),
        found_(found),
        sections_(module.elf->sections()) {}

  void check_struct_module() {
    const ElfSection* section = find_loaded(".gnu.linkonce.this_module");
    if (section == nullptr || section->type == SHT_NOBITS)
      return refuse("layout", "its struct module is not in a section that is loaded");
    if (!loader_.module_size) {
      if (!loader_.checks_module_size) return;
      found_.doubts.emplace_back(
          "the size of the kernel's struct module is unknown, since linux/module.h does not "
          "compile; 'kfeat configure' shows why");
    } else if (section->size != *loader_.module_size) {
      found_.add(loader_.checks_module_size ? Rule::present : Rule::absent,
                 {"layout", "",
                  fmt::format("its struct module has a size of {} bytes, and the kernel's of {}",
                              section->size, *loader_.module_size),
                  "it was built with another configuration; " + loader_.rebuild_advice()});
    }
  }

  void check_writable_code() {
    constexpr uint64_t kBoth = SHF_WRITE | SHF_EXECINSTR;
    for (const auto& section : sections_) {
      if ((section.flags & kBoth) != kBoth) continue;
      found_.add(loader_.refuses_writable_code,
                 {"section", "",
                  fmt::format("its section {} is both writable and executable", section.name),
                  "keep code and data in separate sections"});
    }
  }

  // These two architectures take a module's per-CPU data from a reserve, and from nowhere else.
  void check_percpu() {
    const ElfSection* section = find_loaded(".data..percpu");
    if (section == nullptr || !kernel_.enabled("CONFIG_SMP") || !loader_.percpu_reserve ||
        section->size <= *loader_.percpu_reserve ||
        (kernel_.arch() != "x86_64" && kernel_.arch() != "arm64")) {
      return;
    }
    found_.problems.push_back(
        {"section", "",
         fmt::format("it has {} bytes of per-CPU data, and the kernel reserves {} for all modules",
                     section->size, *loader_.percpu_reserve),
         "get the memory from alloc_percpu()"});
  }

  void check_constructors() {
    if (kernel_.enabled("CONFIG_CONSTRUCTORS") && find_loaded(".ctors") != nullptr &&
        find_loaded(".init_array") != nullptr) {
      refuse("section", "it has constructors in two sections, .ctors and .init_array");
    }
  }

  // The kernel's linker script for modules adds these sections, and the loader fills them.
  void check_arm64_stubs() {
    Strings needed;
    if (loader_.needs_plt_sections) needed = {".plt", ".init.plt"};
    if (loader_.needs_ftrace_trampoline) needed.emplace_back(".text.ftrace_trampoline");
    for (const auto& name : needed) {
      if (!module_.elf->section(name))
        refuse("section", fmt::format("it lacks the section {}, which arm64 needs", name));
    }
  }

  void check_livepatch() {
    if (!module_.is_livepatch) return;
    if (kernel_.enabled("CONFIG_LIVEPATCH")) {
      found_.notes.emplace_back("it is a live patch, and what it patches is not checked");
    } else {
      found_.add(loader_.refuses_unsupported_livepatch,
                 {"livepatch", "", "it is a live patch, and the kernel lacks CONFIG_LIVEPATCH",
                  "use a kernel that has that option"});
    }
  }

  // A module's BTF refers to the types in the BTF of the vmlinux that it was built with. kfeat does
  // not have that vmlinux.
  void check_btf() {
    const std::string_view btf = module_.elf->section(".BTF").value_or("");
    if (btf.empty() || !kernel_.enabled("CONFIG_DEBUG_INFO_BTF_MODULES") ||
        kernel_.enabled("CONFIG_MODULE_ALLOW_BTF_MISMATCH")) {
      return;
    }
    const std::string advice = "remove it with 'objcopy --remove-section .BTF'";
    const Strings magic = words(module_.vermagic.value_or(""));
    if (!has_sound_btf_header(*module_.elf, btf)) {
      found_.problems.push_back({"section", "", "its section .BTF is damaged", advice});
    } else if (!magic.empty() && magic[0] != kernel_.release &&
               !(loader_.relocates_btf && module_.elf->section(".BTF.base"))) {
      found_.doubts.push_back(
          fmt::format("its BTF was made for {}, and the kernel refuses BTF that does not fit its "
                      "own; {}",
                      magic[0], advice));
    }
  }

 private:
  // The loader looks for most sections only among those that are loaded into memory.
  const ElfSection* find_loaded(std::string_view name) const {
    const auto found = std::ranges::find_if(sections_, [&](const ElfSection& section) {
      return section.name == name && (section.flags & SHF_ALLOC) != 0;
    });
    return found == sections_.end() ? nullptr : &*found;
  }

  void refuse(const char* kind, std::string message) {
    found_.problems.push_back({kind, "", std::move(message), loader_.rebuild_advice()});
  }

  const ModuleFile& module_;
  const Loader& loader_;
  const Kernel& kernel_;
  Verification& found_;
  std::vector<ElfSection> sections_;
};

}  // namespace

void check_sections(const ModuleFile& module, const Loader& loader, Verification& found) {
  SectionRules rules(module, loader, found);
  rules.check_struct_module();
  rules.check_writable_code();
  rules.check_percpu();
  rules.check_constructors();
  rules.check_arm64_stubs();
  rules.check_livepatch();
  rules.check_btf();
}

}  // namespace kfeat
