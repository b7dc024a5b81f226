#pragma once

#include <map>

#include "base/support/console.hpp"
#include "engine/probe/probe.hpp"

namespace kfeat {

/// The content of the headers that the probe's C may include from its folder, by their paths from
/// there. If a macro names a header, the folder itself is among the paths.
std::map<fs::path, std::string> local_headers(const Probe& probe);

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
