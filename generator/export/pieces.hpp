#pragma once

#include "base/process/context.hpp"
#include "engine/probe/probe.hpp"

namespace kfeat {

/// What the exported script needs to write the built-in outputs without jinja2. Their
/// templates are rendered at export, with marks in place of all that only the target can tell, and
/// cut into pieces. templates/export/outputs.awk puts those together again.
struct OutputPieces {
  /// "|TEXT" for each distinct line, and then "NAME NUMBER..." for each piece.
  Strings pieces;
  /// For each probe: its name, keys, comment, `fallback` and `define`, escaped and parted by tabs.
  Strings table;
};

OutputPieces cut_outputs(const Probes& probes, Context& context);

}  // namespace kfeat
