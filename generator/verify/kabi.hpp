#pragma once

#include "base/binary/module_file.hpp"
#include "target/toolchain/target.hpp"

namespace kfeat {

/// A module's imports, sorted by what a stablelist promises about them.
struct KabiUse {
  fs::path list;
  Strings on_list;
  Strings off_list;         ///< These may change or go in any errata kernel.
  Strings other_crc;        ///< Those of `on_list` for which the list has another CRC.
  Strings not_from_kernel;  ///< These come from an OFED or another out-of-tree module.
};

/// The symbols that a distribution keeps stable from one errata kernel to the next.
class Stablelist {
 public:
  /// Reads a Module.kabi, which has the form of Module.symvers, or a list with a name on each line.
  /// Throws `bad_input` for anything else.
  explicit Stablelist(const fs::path& file);
  /// The list in the kernel's tree, or else the installed one. Throws `broken` if there is none.
  static Stablelist find(const Target& target);

  /// `elsewhere` are the symbols that come from other modules than the kernel's own.
  KabiUse compare(const ModuleFile& module, const std::set<std::string>& elsewhere) const;

 private:
  fs::path file_;
  std::string heading_;                   ///< such as "[rhel9_x86_64_stablelist]"
  std::map<std::string, uint32_t> crcs_;  ///< A CRC of 0 is unknown.
};

/// The exports of the target's OFED, if it has one, and those in these Module.symvers files.
std::set<std::string> symbols_beside_kernel(Target& target, const Strings& extra_symvers);

}  // namespace kfeat
