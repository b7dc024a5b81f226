#pragma once

#include "base/support/text.hpp"

namespace kfeat {

/// These lines of shell, and after them the engine's tables of places, architectures, outputs and
/// advice, in the form in which the exported script reads them.
Strings with_tables(Strings shell_lines);

}  // namespace kfeat
