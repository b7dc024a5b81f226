#pragma once

#include "base/support/console.hpp"
#include "base/support/environment.hpp"
#include "base/support/files.hpp"
#include "target/trees/kconfig.hpp"

namespace kfeat {

constexpr const char* kInstallAdvice =
    "fix: install the headers (Debian and Ubuntu: linux-headers-*; RHEL: kernel-devel; SUSE: "
    "kernel-default-devel), or pass --with-linux DIR";

/// The shell patterns, below the system's root, for the places where packages put an object tree.
const Strings& kernel_places();

/// The names that one architecture goes by.
struct Architecture {
  std::string name;          ///< What kfeat calls it, and what ARCH= takes.
  std::string option;        ///< The option that a kernel for it has enabled.
  std::string cross_prefix;  ///< The usual value of CROSS_COMPILE for it.
  Strings triples;           ///< Shell patterns for what its compilers print for -dumpmachine.
  Strings ofed_folders;      ///< Shell patterns for ARCH in ofa_kernel/ARCH/RELEASE.
};

const std::vector<Architecture>& architectures();
/// The name of the first architecture that has a pattern for `text` in that column, or "".
std::string architecture_matching(Strings Architecture::*column, const std::string& text);
/// Whether the whole text matches the pattern, as in the shell's `case`.
bool matches_shell_pattern(const std::string& text, const std::string& pattern);

/// A kernel tree that is ready for module builds.
struct Kernel {
  fs::path objects;  ///< the half with .config and Module.symvers; make runs here
  fs::path source;   ///< the other half, if the user named it; otherwise Kbuild knows it
  std::string release;
  Kconfig config = Kconfig();
  /// Set if lib/modules/RELEASE/build was asked for, and holds another release: says so in words.
  std::string other_release;

  /// Whether the option is y or m.
  bool enabled(const std::string& option) const;
  /// The option's value without its quotes, or an empty string.
  std::string option(const std::string& name) const;
  /// "x86_64", "arm64", ...; empty if the configuration does not tell.
  std::string arch() const;
};

/// UTS_RELEASE in the text of a utsrelease.h, or an empty string.
std::string release_in_header(std::string_view text);
/// UTS_RELEASE of a prepared object tree; empty for any other folder.
std::string release_of_tree(const fs::path& objects);
/// Where installed trees are looked for: `/`, or KFEAT_ROOT.
fs::path system_root();
/// The prepared object trees on this machine, the oldest release first.
/// A place that cannot be read is thrown as `broken`, or listed in `unreadable` if that is given.
std::vector<fs::path> installed_kernels(Strings* unreadable = nullptr);
std::string running_release();
/// Opens the tree that --with-linux and --with-linux-obj name; either may be empty.
Kernel open_kernel(const std::string& linux_arg, const std::string& objects_arg, Console& console);

}  // namespace kfeat
