#pragma once

#include "matrix/matrix.hpp"

namespace kfeat {

/// A matrix as people read it: probes by groups of targets that answer alike.
struct Grid {
  explicit Grid(const Matrix& matrix);

  /// Stands for a probe that a target was not asked: its packs lack it, or it needs Module.symvers.
  static constexpr const char* kNotAsked = "-";

  struct Group {
    std::string label;               ///< A, B, ..., AA
    std::vector<const Cell*> cells;  ///< the oldest first
  };

  struct Row {
    const Result* probe = nullptr;
    Strings answers;       ///< for each group
    bool differs = false;  ///< Two of the groups that were asked answer differently.

    /// True if it shows no difference, but some target was not asked.
    bool is_not_compared() const { return !differs && has(answers, kNotAsked); }
  };

  /// The position of the cell's group; nothing for a cell without answers.
  std::optional<size_t> group_of(const Cell& cell) const;
  size_t differing() const;
  size_t not_compared() const;

  std::vector<Group> groups;  ///< in the order of their oldest targets
  std::vector<Row> rows;      ///< those that differ first, and those not compared last
};

}  // namespace kfeat
