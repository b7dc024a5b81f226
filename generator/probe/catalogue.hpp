#pragma once

#include "probe/probe.hpp"

namespace kfeat {

Strings builtin_pack_names();
/// The probes of every built-in pack.
const Probes& builtin_probes();

/// The probes of the given packs (built-in names, files or folders), with the built-in probes that
/// they refer to. Each comes after those that it depends on, and otherwise in the packs' order.
Probes load_probes(const Strings& packs);
/// As `load_probes`, from probes at hand.
Probes order_probes(Probes given);

}  // namespace kfeat
