#pragma once

#include "base/binary/module_file.hpp"
#include "verify/verification.hpp"

// The loader's rules that look at one module's file alone. Each adds what it finds to `found`.
namespace kfeat {

/// Whether the kernel could unpack the file, if it is one that unpacks modules itself.
void check_compression(const ModuleFile& module, const Loader& loader, Verification& found);
/// Whether there is a signature where one is demanded, and whether it is well formed.
void check_signature(const ModuleFile& module, const Loader& loader, Verification& found);
/// Whether the ELF headers are sound. Returns false if they are too damaged for further checks.
bool check_elf(const ModuleFile& module, const Loader& loader, Verification& found);
/// Whether the sections are those that this kernel wants, with the right sizes and flags.
void check_sections(const ModuleFile& module, const Loader& loader, Verification& found);
/// Whether the kernel can apply each relocation. The types are known for x86-64 and arm64.
void check_relocations(const ModuleFile& module, const Loader& loader, Verification& found);

}  // namespace kfeat
