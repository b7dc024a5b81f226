#pragma once

#include "base/process/context.hpp"
#include "base/support/error.hpp"
#include "target/trees/kernel.hpp"

namespace kfeat {

/// A piece of advice for a Kbuild that has failed, and the signs that choose it. Both speak of
/// facts by name. `facts_of` in diagnosis.cpp gathers those, and so does `diagnose_kbuild` in the
/// exported script.
struct KbuildAdvice {
  struct Sign {
    std::string fact;
    std::string pattern;  ///< A shell pattern, which the whole fact must match.
  };
  std::vector<Sign> signs;
  std::string text;  ///< In it, ${NAME} stands for that fact.
};

/// The first row that has all its signs is the advice to give. The last row has none.
const std::vector<KbuildAdvice>& kbuild_advice();
/// The variables that are the likeliest to be at fault, so that the error says where each came
/// from.
const Strings& suspect_variables();
/// A line for each of those that is set, which says where it came from.
std::string origins_of_suspects(const Variables& variables);

/// Kbuild could not compile an empty file.
struct KbuildFailure : Error {
  explicit KbuildFailure(const Error& error) : Error(error) {}

  std::string cc;     ///< Kbuild's CC; empty if it did not get as far as to say.
  std::string cause;  ///< Its first error.
  bool is_compiler_missing = false;
  /// The compiler is missing, or refuses the kernel's flags or plugins, so another might do.
  bool is_compilers_fault = false;
};

/// The error for a Kbuild that could not compile an empty file: its first error, the command, and
/// advice for the likeliest cause. `cc` is Kbuild's CC, if it got as far as to say.
KbuildFailure diagnose_kbuild_failure(const Finished& make, const std::string& command,
                                      const std::string& cc, const Variables& variables,
                                      const Kernel& kernel, Context& context);

}  // namespace kfeat
