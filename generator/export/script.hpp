#pragma once

#include "base/process/context.hpp"
#include "engine/probe/probe.hpp"

namespace kfeat {

constexpr const char* kScriptName = "kfeat-configure";

/// The POSIX shell script that asks these probes without kfeat. It depends on nothing but them,
/// `prefix`, which is its default for --prefix, and this build of kfeat.
std::string export_script(const Probes& probes, const std::string& prefix, Context& context);

}  // namespace kfeat
