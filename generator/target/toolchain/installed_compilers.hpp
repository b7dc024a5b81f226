#pragma once

#include "target/trees/kernel.hpp"

// The compilers that this machine has, and how it gets another. Nothing here starts a program.
namespace kfeat {

/// A family of compilers and one of its major versions.
struct CompilerKind {
  bool clang = false;
  int major = 0;  ///< 0 if it is not known.

  /// "gcc 8", or without a version "gcc".
  std::string text() const;
};

/// The programs whose names say that they are gcc, or clang, as words for CC=. They are those on
/// PATH and in RHEL's toolsets. A gcc must have `cross_prefix` before its name; if that is empty,
/// it must be one for this machine. Those with a version in their names come first.
Strings installed_compilers(bool clang, const std::string& cross_prefix);

/// What stands before "gcc" in this value of CC, if that names another machine than this one.
std::string cross_prefix_in(const std::string& cc);

/// How to get the compiler that built the kernel: this host's package, or a container.
/// `system_major` is the major version of the program named gcc, or 0 if there is none.
std::string advice_to_install(CompilerKind wanted, const Kernel& kernel,
                              const std::string& cross_prefix, int system_major);

}  // namespace kfeat
