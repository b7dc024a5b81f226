#pragma once

#include "base/process/runner.hpp"
#include "target/toolchain/make_variables.hpp"
#include "target/trees/kernel.hpp"
#include "target/trees/ofed.hpp"

namespace kfeat {

/// The name, without a suffix, of the one source file of a probe's module.
constexpr const char* kProbeStem = "kfeat_probe";

/// The `build_environment` of this process, with `temporary` as TMPDIR unless it is empty.
std::shared_ptr<const Variables> tool_environment(const fs::path& temporary);

/// A word for make's command line that replaces `try-run`, with which Kbuild tries optional flags.
/// Kbuild's own drops a flag whenever the test fails. This one does too, but if the compiler was
/// killed or gave no reason, it also prints a line that starts with `kFlagTestFault`.
extern const std::string_view kWatchedFlagTests;
constexpr std::string_view kFlagTestFault =
    "error: Kbuild's test of a flag failed for another reason";

/// Builds modules through the target's own Makefiles.
class Kbuild {
 public:
  /// `variables` are the user's VAR=value, with those of `choose_compiler`.
  /// `unrecorded` are an outer make's, which count for the probes and stay out of the outputs.
  Kbuild(const Kernel& kernel, const std::optional<Ofed>& ofed, Variables variables,
         const Variables& unrecorded);

  /// The command that makes this goal of the module in `folder`.
  Command command(const fs::path& folder, const std::string& goal) const;
  /// Writes a module into `folder`, and gives the command that makes its file with this suffix.
  /// `rules` go at the end of its Kbuild file.
  Command prepare(const fs::path& folder, std::string_view source, std::string_view suffix,
                  std::string_view rules) const;
  /// Everything on the command line and in the Kbuild file that does not depend on the module.
  Strings identity() const;
  const Variables& variables() const { return variables_; }
  /// What make needs, besides M= and a goal, to build as the probes are built: -C and the
  /// variables.
  const Strings& arguments() const { return arguments_; }

 private:
  Strings arguments_;
  Strings unrecorded_;
  Strings for_probes_;  ///< The words that only a probe's make gets.
  std::string stack_rules_;
  Variables variables_;
};

/// The compiler's words in a Kbuild `.cmd` file: the command that names `source`.
std::optional<Strings> parse_cmd_file(std::string_view text, std::string_view source);
/// Text that make passes on unchanged.
std::string make_escape(std::string_view text);

}  // namespace kfeat
