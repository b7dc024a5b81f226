#pragma once

#include "target/toolchain/target.hpp"

namespace kfeat {

/// Whether a kernel's loader has a rule. It is unknown if the kernel is older than the rule, since
/// its vendor may have backported it, and the headers do not show that.
enum class Rule { absent, unknown, present };

/// What a target's module loader demands, as far as its headers and configuration tell.
struct Loader {
  const Kernel& kernel;
  std::string vermagic;
  std::optional<uint64_t> module_size;     ///< sizeof(struct module), if that could be compiled
  std::optional<uint64_t> percpu_reserve;  ///< The bytes of per-CPU data that all modules share.

  /// The loader compares the size of struct module with its own. It also wants exactly one section
  /// for that struct, one .modinfo and one symbol table.
  bool checks_module_size = false;
  /// A module that uses a proprietary module's symbol counts as proprietary itself.
  bool inherits_taint = false;
  bool needs_plt_sections = false;
  bool needs_ftrace_trampoline = false;
  /// It can match a module's BTF to another build of the kernel, through the section .BTF.base.
  bool relocates_btf = false;
  /// It knows the namespaces "module:NAME,...", which reserve a symbol and may not be imported.
  /// To any other loader, they are ordinary namespaces.
  bool has_module_namespaces = false;
  bool has_pkcs7_signatures = false;

  Rule checks_section_table = Rule::unknown;
  Rule refuses_writable_code = Rule::unknown;
  Rule refuses_unknown_signature_type = Rule::unknown;
  Rule refuses_unsupported_livepatch = Rule::unknown;
  Rule refuses_filled_relocation =
      Rule::unknown;                   ///< On x86-64, a relocation may only overwrite zeros.
  Rule refuses_pc64 = Rule::unknown;   ///< It does not know R_X86_64_PC64.
  Rule refuses_plt32 = Rule::unknown;  ///< It does not know R_X86_64_PLT32.

  /// Whether the kernel is this version of Linux, such as "6.4", or a later one.
  bool is_at_least(const char* version) const;
  std::string rebuild_advice() const;
};

/// Asks the target's compiler, or the cache. Throws `broken` if the headers cannot be read.
Loader inspect_loader(Target& target, Context& context);

struct RhelVersion {
  int major = 0;  ///< 0 for a kernel that is neither RHEL's nor a rebuild of it
  int minor = 0;
};

RhelVersion rhel_version(const Kernel& kernel);

}  // namespace kfeat
