#pragma once

#include "engine/probe/probe.hpp"

namespace kfeat {

/// Throws `bad_input`, which names every probe that the exported script could not ask exactly.
void refuse_unexportable(const Probes& probes);

}  // namespace kfeat
