#pragma once

#include "target/packages/by_name.hpp"
#include "target/toolchain/compiler_choice.hpp"
#include "target/trees/stack.hpp"
#include "target/trees/symvers.hpp"

namespace kfeat {

/// Setting this in the environment means --o2ib-errata, for a build whose command line is fixed.
constexpr const char* kErrataVariable = "KFEAT_O2IB_ERRATA";

/// A target as the user names it.
struct TargetOptions {
  std::string linux_tree;
  std::string linux_objects;
  std::string o2ib = "auto";
  Variables make;
  bool no_symvers = false;
  std::string modules_root;
  std::string sysroot;
  bool user_space_only = false;  ///< Opens no kernel.
  bool o2ib_errata = false;
  Variables unrecorded_make;  ///< An outer make's other variables; see `toolchain_variables`.
  /// Keeps Kbuild's own compiler while it works, though another fits better. A cell is not told of
  /// this, and so always takes the best fit.
  bool keep_kbuilds_compiler = false;
  Strings repos;  ///< Where apt: and dnf: names are looked up; see `Repositories`.
  /// The packages from repositories that `linux_tree` and `o2ib` name by their files.
  std::vector<RemotePackage> downloads;

  /// Replaces each apt: or dnf: name with the files of its newest match, and adds those to
  /// `downloads`.
  void look_up_names(Context& context);

  static auto fields(auto& o) {
    return std::tie(o.linux_tree, o.linux_objects, o.o2ib, o.make, o.no_symvers, o.o2ib_errata,
                    o.repos, o.downloads);
  }
};

struct ExportLookup {
  const Export* entry = nullptr;  ///< the symbol's line, even if it may not be used
  bool from_ofed = false;
  std::string obstacle;  ///< why the module may not link to it; empty if it may
};

/// A kernel with its RDMA stack and toolchain: the one thing that probes and the build both use.
class Target {
 public:
  Target(const TargetOptions& options, Context& context);

  const TargetOptions& options() const { return options_; }
  bool has_kernel() const { return !options_.user_space_only; }
  const Kernel& kernel() const { return kernel_; }
  const Stack& stack() const { return stack_; }
  /// Chooses the compiler on first use, which may ask Kbuild.
  const CompilerChoice& compiler();
  /// Builds with that compiler.
  const Kbuild& kbuild();
  bool uses_symvers() const { return !options_.no_symvers; }
  /// Asks Kbuild on first use.
  const Toolchain& toolchain();

  /// The same kernel with its own RDMA stack. That is this target, unless it has an OFED.
  Target& without_ofed();

  /// Whether this RDMA header counts as absent, because an OFED is in use and lacks it.
  bool hides_header(const std::string& name) const;
  /// Whether an out-of-tree module, GPL or not, may link to the symbol.
  ExportLookup find_export(std::string_view symbol, bool gpl);
  /// Throws `broken` if the file is missing.
  const Symvers& kernel_symvers();
  /// Throws `broken` if that file is not whole, so that it cannot tell whether `symbol` is
  /// exported.
  void require_whole_symvers(std::string_view symbol);
  /// Null without an OFED.
  const Symvers* ofed_symvers();
  /// The files in KBUILD_EXTRA_SYMBOLS, but for the OFED's own Module.symvers.
  Strings extra_symvers() const;
  /// Why the tree's modpost or objtool cannot run on this machine; empty if they can.
  std::string unusable_tool();

 private:
  bool ofed_replaces(std::string_view module);
  const Export* find_extra_export(std::string_view symbol);
  void refuse_foreign_kernel(const fs::path& tree);

  Context& context_;
  TargetOptions options_;
  Kernel kernel_;
  Stack stack_;
  std::optional<CompilerChoice> compiler_;
  std::optional<Kbuild> kbuild_;
  std::optional<Toolchain> toolchain_;
  std::optional<Symvers> kernel_symvers_;
  std::optional<Symvers> ofed_symvers_;
  std::map<std::string, Symvers> extra_symvers_;
  std::optional<std::set<std::string>> ofed_modules_;
  std::unique_ptr<Target> without_ofed_;
};

}  // namespace kfeat
