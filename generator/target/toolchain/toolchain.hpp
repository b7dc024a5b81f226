#pragma once

#include "base/process/context.hpp"

namespace kfeat {

/// The compile command that a module's source gets, and what is known of its compiler.
struct Toolchain {
  Strings compiler;  ///< the words of CC, such as {"ccache", "gcc"}
  Strings flags;     ///< without the source, the output and the dependency file
  fs::path cwd;      ///< where relative paths start; empty for the module's own folder
  fs::path source_tree;
  std::string banner;  ///< the first line of --version
  bool clang = false;
  int major = 0;
  int minor = 0;
  /// Where `#include <...>` looks, in order.
  std::vector<fs::path> include_dirs;
  /// A digest of all that decides what this command does with a given source and headers.
  std::string identity;
  /// Where `#include "..."` looks before `include_dirs`.
  std::vector<fs::path> quote_dirs;
  /// A flag like -Werror that reaches the compiler from a wrapper or a file, where it cannot be
  /// removed.
  std::string hidden_werror;
  /// A kernel probe's `cflags`. Unlike `flags`, they may turn warnings into errors.
  Strings pack_flags;
  bool werror = false;       ///< What the compiler calls an error decides, as it does for Kbuild.
  bool adds_werror = false;  ///< With `werror`, whether -Werror is added to the flags.

  std::optional<fs::path> find_header(const std::string& name) const;
  /// What `#include <...>` calls this file; empty if it is not on the include path.
  std::string header_name(std::string_view file) const;
  /// An absolute path for one that the compiler printed.
  fs::path resolve(std::string_view path) const;
  /// `quote_dirs`, and then `include_dirs`.
  std::vector<fs::path> search_dirs() const;

  static auto fields(auto& t) {
    return std::tie(t.compiler, t.flags, t.cwd, t.source_tree, t.banner, t.clang, t.major, t.minor,
                    t.include_dirs, t.identity, t.quote_dirs, t.hidden_werror, t.pack_flags,
                    t.werror, t.adds_werror);
  }
};

/// The compiler with these arguments and no others, in the build's folder and environment. If
/// `temporary` is given, the compiler keeps its own temporary files there.
Command compiler_command(const Toolchain& toolchain, const Strings& arguments,
                         const fs::path& temporary = "");

}  // namespace kfeat
