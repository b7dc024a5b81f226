#pragma once

#include "matrix/cell.hpp"

namespace kfeat {

constexpr int kDefaultCellTimeout = 1800;

struct MatrixRun {
  fs::path output;
  size_t shard = 1;
  size_t shards = 1;
  ContextOptions context;  ///< its timeout is for a whole cell
  EngineKind engine = EngineKind::fast;
  bool numbered = true;  ///< The line for each finished cell starts with "[2/5]".
};

/// Runs the shard's cells in parallel, each into its folder below the output's.
Matrix run_matrix(const std::vector<CellSpec>& plan, const MatrixRun& run, Context& context);
/// Makes the cell's folder below `output`, empty. Throws `bad_input` if `output` has a folder of
/// cells that kfeat did not make.
fs::path fresh_cell_folder(const fs::path& output, const Cell& cell);

}  // namespace kfeat
