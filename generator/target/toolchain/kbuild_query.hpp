#pragma once

#include "target/toolchain/kbuild.hpp"
#include "target/toolchain/toolchain.hpp"

namespace kfeat {

/// The command with which Kbuild compiles a module's source, from the `.cmd` file of an empty
/// object or from the cache. Throws `broken`, with the cause, if Kbuild cannot build that object.
Toolchain ask_kbuild(const Kbuild& kbuild, const Kernel& kernel, Context& context);
/// The key under which the cache keeps that command.
Strings kbuild_key(const Kbuild& kbuild);

/// The names of the variables that a Makefile's text reads.
std::set<std::string> variables_read_by(std::string_view makefile);

}  // namespace kfeat
