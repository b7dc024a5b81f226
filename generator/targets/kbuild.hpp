#pragma once

#include "process/runner.hpp"
#include "support/environment.hpp"
#include "support/toml.hpp"
#include "trees/kernel.hpp"
#include "trees/ofed.hpp"

namespace kfeat {

/// The name, without a suffix, of the one source file of a probe's module.
constexpr const char* kProbeStem = "kfeat_probe";

/// The variables by which an outer make or DKMS would steer Kbuild or the compiler.
const Strings& outer_build_variables();
/// What Kbuild exports to its recipes, and would take for the user's wishes, or add to twice.
const Strings& kbuild_variables();

/// The environment for make and the compiler: the user's, in the C locale, and without what an
/// outer make, DKMS or Kbuild has left in it.
Variables build_environment(Variables environment);
/// That environment for this process, with `temporary` as TMPDIR unless it is empty.
std::shared_ptr<const Variables> tool_environment(const fs::path& temporary);

/// Builds modules through the target's own Makefiles.
class Kbuild {
 public:
  Kbuild() = default;
  /// `variables` are the user's VAR=value. For a kernel built by clang, clang is added to them.
  Kbuild(const Kernel& kernel, const std::optional<Ofed>& ofed, Variables variables);

  /// The command that makes this goal of the module in `folder`.
  Command command(const fs::path& folder, const std::string& goal) const;
  /// Writes a module into `folder`, and gives the command that makes its file with this suffix.
  /// `rules` go at the end of its Kbuild file.
  Command prepare(const fs::path& folder, std::string_view source, std::string_view suffix,
                  std::string_view rules) const;
  /// Everything on the command line and in the Kbuild file that does not depend on the module.
  Strings identity() const;
  const Variables& variables() const { return variables_; }

 private:
  Strings argv_;
  std::string stack_rules_;
  Variables variables_;
};

/// The compiler's words in a Kbuild `.cmd` file: the command that names `source`.
std::optional<Strings> parse_cmd_file(std::string_view text, std::string_view source);
/// Text that make passes on unchanged.
std::string make_escape(std::string_view text);

/// Parses `VAR=value` words for Kbuild.
Variables parse_make_variables(const Strings& assignments);
/// A TOML table of variables for Kbuild.
Variables read_make_table(const Toml& table);

}  // namespace kfeat
