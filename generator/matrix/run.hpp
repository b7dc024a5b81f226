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
/// Joins the shards in these folders, and copies their cells' folders to `output`. Throws
/// `bad_input` unless they are all the shards of one matrix, each once.
Matrix merge_shards(const std::vector<fs::path>& folders, const fs::path& output);

}  // namespace kfeat
