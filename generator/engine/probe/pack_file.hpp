#pragma once

#include "engine/probe/probe.hpp"

namespace kfeat {

/// The probes of one TOML file, in its order. `file` is for messages; `source` keys are read from
/// `folder`. Throws `bad_input` with file and line.
Probes parse_pack_file(std::string_view content, const std::string& file, const fs::path& folder);
/// A C file that stands alone as a probe, named after the file.
Probe read_source_probe(const fs::path& path);

}  // namespace kfeat
