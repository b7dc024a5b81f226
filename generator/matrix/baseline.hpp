#pragma once

#include "matrix/matrix.hpp"

namespace kfeat {

/// Compares each cell with the baseline's cell of its name. If there is none, it takes one that has
/// vanished and had the same series, flavour and stack, as after an errata update. `planned` names
/// the cells of the other shards too, which have not vanished. A cell that nothing replaces is
/// recorded in the matrix.
void apply_baseline(Matrix& matrix, const Matrix& baseline, const Strings& planned);

}  // namespace kfeat
