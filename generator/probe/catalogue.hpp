#pragma once

#include "probe/probe.hpp"
#include "support/console.hpp"

namespace kfeat {

Strings builtin_pack_names();
/// The probes of every built-in pack.
const Probes& builtin_probes();

/// The probes of the given packs (built-in names, files or folders), with the built-in probes that
/// they refer to. Each comes after those that it depends on, and otherwise in the packs' order.
/// `console` gets a notice for each file in a pack's folder that looks like a pack and is not read.
Probes load_probes(const Strings& packs, Console* console = nullptr);
/// As `load_probes`, from probes at hand.
Probes order_probes(Probes given);

}  // namespace kfeat
