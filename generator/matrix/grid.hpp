#pragma once

#include "matrix/matrix.hpp"

namespace kfeat {

/// A matrix as people read it: probes by groups of targets that answer alike.
struct Grid {
  explicit Grid(const Matrix& matrix);

  struct Group {
    std::string label;  ///< A, B, ..., AA
    std::vector<const Cell*> cells;
  };

  struct Row {
    const Result* probe = nullptr;
    Strings answers;  ///< for each group; "-" where it was not asked
    bool differs = false;
  };

  /// "-" for a cell without answers.
  std::string label_of(const Cell& cell) const;
  size_t differing() const;

  std::vector<Group> groups;
  std::vector<Row> rows;  ///< those that differ first
};

}  // namespace kfeat
