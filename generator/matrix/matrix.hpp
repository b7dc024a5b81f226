#pragma once

#include "report/report.hpp"
#include "support/json.hpp"

namespace kfeat {

struct BaselineChange {
  std::string probe;
  std::string before;
  std::string after;
};

/// A cell has `failed` if it ended in a finding, and is `broken` if it could not be answered.
enum class CellStatus { ok, failed, broken };

std::string_view status_name(CellStatus status);

/// What became of one cell.
struct Cell {
  size_t index = 0;  ///< its place in the whole matrix
  std::string name;
  CellStatus status = CellStatus::ok;
  std::string stage;  ///< where it stopped: configure, build, verify or launch
  std::string message;
  Report report;
  Strings modules;  ///< those that were built and verified
  std::vector<BaselineChange> changes;

  bool passed() const { return status == CellStatus::ok && changes.empty(); }
  /// "ok", "changed", "build failed", "broken", ...
  std::string outcome() const;
  /// The message, and the changes from the baseline.
  std::string details() const;
  /// Its folder, relative to the matrix's. Any name gives a safe one.
  fs::path folder() const;
};

/// The results of a matrix, or of one shard of it.
struct Matrix {
  std::string
      plan;  ///< a digest of all cells' names and settings, which shards of one matrix share
  size_t shard = 1;
  size_t shards = 1;
  std::vector<Cell> cells;

  bool passed() const;
};

Json to_json(const Cell& cell);
Json to_json(const Matrix& matrix);
Cell cell_from_json(const Json& json, const std::string& file);
/// Reads a matrix.json, or that of a folder.
Matrix read_matrix(const fs::path& path);

/// Notes in each cell the answers that are not the baseline's. Gives the cells that it lacks.
Strings apply_baseline(Matrix& matrix, const Matrix& baseline);

}  // namespace kfeat
