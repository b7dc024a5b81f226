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

/// The error for a Kbuild that could not compile an empty file: its first error, the command, and
/// advice for the likeliest cause. `cc` is Kbuild's CC, if it got as far as to say.
Error diagnose_kbuild_failure(const Finished& make, const std::string& command,
                              const std::string& cc, const Variables& variables,
                              const Kernel& kernel, Context& context);

}  // namespace kfeat
