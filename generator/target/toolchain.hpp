#pragma once

#include "support/workshop.hpp"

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

  std::optional<fs::path> find_header(const std::string& name) const;
  /// What `#include <...>` calls this file; empty if it is not on the include path.
  std::string header_name(std::string_view file) const;
  /// An absolute path for one that the compiler printed.
  fs::path resolve(std::string_view path) const;
};

/// The compiler with these arguments and no others, in the build's folder and environment.
Command compiler_command(const Toolchain& toolchain, const Strings& arguments);
/// Fills in the toolchain's compiler by asking it, and adds what that depends on to `inputs`.
void inspect_compiler(Toolchain& toolchain, Inputs& inputs, Workshop& shop);
/// The files and variables behind the compiler's words and flags.
Inputs compiler_inputs(const Toolchain& toolchain);
/// Asks the compiler for its version now; empty if it does not answer.
std::string compiler_banner(const Toolchain& toolchain, Workshop& shop);

std::string serialize(const Toolchain& toolchain);
Toolchain deserialize_toolchain(std::string_view text);

}  // namespace kfeat
