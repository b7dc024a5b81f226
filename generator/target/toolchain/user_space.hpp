#pragma once

#include "target/toolchain/toolchain.hpp"

namespace kfeat {

struct LibraryFlags {
  Strings cflags;
  Strings libs;
  std::string missing;  ///< the first pkg-config module that is not installed
};

/// The compiler and the libraries that a user-space program is built with.
class UserSpace {
 public:
  /// `variables` (CC, CFLAGS, CPPFLAGS, LDFLAGS, PKG_CONFIG, ...) win over the environment's.
  UserSpace(Variables variables, const std::string& sysroot, Context& context);

  /// Asks pkg-config, once for each module.
  LibraryFlags flags_of(const Strings& modules);
  /// The command with the user's flags and then these.
  const Toolchain& toolchain(const Strings& cflags);
  /// LDFLAGS, then these.
  Strings link_flags(const Strings& libs) const;
  /// The first line of the compiler's --version; empty until a toolchain is made.
  const std::string& banner() const { return banner_; }

 private:
  Strings setting(const std::string& name) const;
  Strings with_sysroot(Strings flags) const;
  const LibraryFlags& ask_pkg_config(const std::string& module);

  Variables variables_;
  std::string sysroot_;
  Context& context_;
  std::string banner_;
  std::map<std::string, LibraryFlags> modules_;
  std::map<Strings, Toolchain> toolchains_;
};

}  // namespace kfeat
