#pragma once

#include "base/process/context.hpp"
#include "base/support/error.hpp"
#include "target/trees/kernel.hpp"

namespace kfeat {

/// The error for a Kbuild that could not compile an empty file: its first error, the command, and
/// advice for the likeliest cause. `cc` is Kbuild's CC, if it got as far as to say.
Error diagnose_kbuild_failure(const Finished& make, const std::string& command,
                              const std::string& cc, const Variables& variables,
                              const Kernel& kernel, Context& context);

}  // namespace kfeat
