#pragma once

#include "target/toolchain/kbuild.hpp"
#include "target/toolchain/toolchain.hpp"

// Which compiler a kernel gets, unless the user names one.
namespace kfeat {

struct CompilerRequest {
  const Kernel& kernel;
  const std::optional<Ofed>& ofed;
  Variables variables;   ///< The user's VAR=value words.
  Variables unrecorded;  ///< An outer make's other words.
  /// A plain `make -C KDIR` may follow, so Kbuild's own compiler stays for as long as it works.
  bool keep_kbuilds_own = false;
};

struct CompilerChoice {
  Variables variables;  ///< The user's words, with those that name the chosen compiler.
  /// Which compiler was chosen, and why. Empty if the user named it, or if Kbuild's own needs no
  /// comment.
  std::string reason;
  std::optional<Toolchain> toolchain;  ///< Set if the choice had to ask Kbuild for it.
};

/// Takes Kbuild's own compiler if it has the major version that built the kernel, and otherwise
/// the nearest installed one with which Kbuild compiles a module. Gives the reason as a notice.
/// Throws `broken` for a fault of the tree, and if no compiler works.
CompilerChoice choose_compiler(const CompilerRequest& request, Context& context);

}  // namespace kfeat
