#pragma once

#include "base/process/context.hpp"

namespace kfeat {

/// Waits for an exclusive lock on the open file or folder at `path`, which lasts until it is
/// closed. A long wait gives a notice, can be interrupted, and is `broken` after the context's
/// timeout.
void wait_for_lock(const Fd& fd, const fs::path& path, Context& context);

}  // namespace kfeat
