#pragma once

#include "base/support/json.hpp"
#include "engine/report/report.hpp"

namespace kfeat {

/// In a matrix's folder, this file shows that kfeat made `cells` and may empty what is in it.
constexpr const char* kCellsMarker = "cells/.kfeat-cells";
/// In a cell's folder, how long it ran. It is kept out of matrix.json, which stays the same from
/// run to run.
constexpr const char* kSecondsFile = "seconds.txt";

struct BaselineChange {
  std::string probe;
  std::string before;
  std::string after;
};

/// What a cell was compared with.
struct BaselineMatch {
  std::string cell;       ///< The name of the baseline's cell; empty if it has none for this one.
  size_t compared = 0;    ///< The number of probes that both have answered.
  Strings not_compared;   ///< The probes that one of the two was not asked.
  bool disjoint = false;  ///< Both have answers, but not to one and the same probe.
  bool lost = false;      ///< The baseline's cell has answers, and this one is unsupported.
};

/// A cell has `failed` if it ended in a finding, and is `broken` if it could not be answered. It is
/// `unsupported` if its OFED refuses its kernel, so that there is nothing to check.
enum class CellStatus { ok, failed, broken, unsupported };

std::string_view status_name(CellStatus status);

/// What became of one cell.
struct Cell {
  size_t index = 0;  ///< its place in the whole matrix
  std::string name;
  CellStatus status = CellStatus::ok;
  std::string stage;  ///< where it stopped: launch, prepare, ofed, configure, build or verify
  std::string message;
  Report report;
  Strings modules;  ///< those that were built
  std::vector<BaselineChange> changes;
  std::optional<BaselineMatch> baseline;  ///< Empty if no baseline was given.
  std::string unverified;  ///< Why nobody knows whether the build's modules load; else empty.
  Strings errors;          ///< Every line in which a failed build reported an error.

  bool passed() const { return status == CellStatus::ok && changes.empty(); }
  bool is_unsupported() const { return status == CellStatus::unsupported; }
  /// True if there is a baseline, and not one answer of a supported cell could be compared with it.
  bool is_not_compared() const { return baseline && baseline->compared == 0 && !is_unsupported(); }
  /// "ok", "ok, not verified", "changed", "build failed", "broken", ...
  std::string outcome() const;
  /// The message, the changes from the baseline, and up to so many of the build's errors.
  std::string details(size_t most_errors = SIZE_MAX) const;
  /// What was left unchecked, and with which other cell it was compared. None of it is a failure.
  Strings notes() const;
  /// "OFED 24.10", "kernel" or "none"; empty for a cell without answers.
  std::string stack() const;
  /// Its folder, relative to the matrix's. Any name gives a safe one.
  fs::path folder() const;
};

/// The results of a matrix, or of one shard of it.
struct Matrix {
  /// A digest of all cells' names and settings, which shards of one matrix share.
  std::string plan;
  size_t shard = 1;
  size_t shards = 1;
  std::vector<Cell> cells;
  /// The baseline's cells that the matrix no longer has, and that no new cell replaces.
  Strings vanished;
  /// In a shard, this takes the place of `vanished` if a new cell of another shard may replace
  /// them.
  Strings maybe_vanished;

  /// Why the answers were not held to the baseline: a cell has vanished or is no longer
  /// supported, or nothing was compared.
  Strings baseline_findings() const;
  size_t count_unsupported() const;
  /// True if every cell is unsupported. A shard leaves that for `merge` to tell.
  bool checked_nothing() const;
  bool passed() const;
  /// The cells, the oldest kernel first.
  std::vector<const Cell*> by_version() const;
};

Json to_json(const Cell& cell);
Json to_json(const Matrix& matrix);
Cell cell_from_json(const Json& json, const std::string& file);
/// Reads a matrix.json, or that of a folder.
Matrix read_matrix(const fs::path& path);
/// The cells of a matrix.json, or one without a name for a kfeat.json.
std::vector<Cell> read_saved_cells(const fs::path& file);

}  // namespace kfeat
