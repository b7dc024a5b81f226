#pragma once

#include "target/kbuild.hpp"
#include "target/stack.hpp"
#include "target/symvers.hpp"
#include "target/toolchain.hpp"

namespace kfeat {

/// A target as the user names it.
struct TargetOptions {
  std::string linux_tree;
  std::string linux_objects;
  std::string o2ib = "auto";
  Variables make;
  bool no_symvers = false;
  std::string modules_root;
  std::string sysroot;
  bool user_space_only = false;  ///< open no kernel
};

struct ExportLookup {
  const Export* entry = nullptr;  ///< the symbol's line, even if it may not be used
  bool from_ofed = false;
  std::string obstacle;  ///< why the module may not link to it; empty if it may
};

/// A kernel with its RDMA stack and toolchain: the one thing that probes and the build both use.
class Target {
 public:
  Target(const TargetOptions& options, Workshop& shop);

  const TargetOptions& options() const { return options_; }
  bool has_kernel() const { return !options_.user_space_only; }
  const Kernel& kernel() const { return kernel_; }
  const Stack& stack() const { return stack_; }
  const Kbuild& kbuild() const { return kbuild_; }
  bool uses_symvers() const { return !options_.no_symvers; }
  /// Asks Kbuild on first use.
  const Toolchain& toolchain();

  /// Whether the chosen stack hides this header: an OFED is in use and lacks it.
  bool hides_header(const std::string& name) const;
  /// Whether an out-of-tree module, GPL or not, may link to the symbol.
  ExportLookup find_export(std::string_view symbol, bool gpl);
  /// Throws `broken` if the file is missing.
  const Symvers& kernel_symvers();
  /// Null without an OFED.
  const Symvers* ofed_symvers();

 private:
  void refuse_foreign_kernel(const fs::path& tree);

  Workshop& shop_;
  TargetOptions options_;
  Kernel kernel_;
  Stack stack_;
  Kbuild kbuild_;
  std::optional<Toolchain> toolchain_;
  std::optional<Symvers> kernel_symvers_;
  std::optional<Symvers> ofed_symvers_;
};

/// Parses `VAR=value` words.
Variables parse_make_variables(const Strings& assignments);

}  // namespace kfeat
