#pragma once

#include "matrix/matrix.hpp"

namespace kfeat {

/// The results of one run of a matrix, or of one shard of a run.
struct MergeInput {
  fs::path path;      ///< Its folder, or its matrix.json.
  std::string label;  ///< If set, it goes before the names of the cells, with a hyphen.
};

/// Joins the results of whole runs, and copies their cells' folders to `output`. Throws `bad_input`
/// if a run lacks a shard, if two cells have one name, or if `expected_runs` is neither 0 nor the
/// number of runs.
Matrix merge_results(const std::vector<MergeInput>& inputs, size_t expected_runs,
                     const fs::path& output);

}  // namespace kfeat
