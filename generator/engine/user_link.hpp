#pragma once

#include "engine/query.hpp"
#include "report/report.hpp"
#include "target/toolchain.hpp"

namespace kfeat {

/// Queues the link of a user-space program that is known to compile. `done` gets yes; no, for an
/// undefined symbol; or skipped, for a library that is not installed. Anything else is `broken`.
void submit_link(const Query& program, const Toolchain& toolchain, const Strings& link_flags,
                 Workshop& shop, std::function<void(Result)> done);

}  // namespace kfeat
