#include "matrix/grid.hpp"

namespace kfeat {
namespace {

std::string letters(size_t number) {
  return (number < 26 ? "" : letters(number / 26 - 1)) + static_cast<char>('A' + number % 26);
}

}  // namespace

Grid::Grid(const Matrix& matrix) {
  std::map<std::string_view, size_t> row_of;
  for (const auto& cell : matrix.cells) {
    for (const auto& result : cell.report.results) {
      if (!result.is_private && row_of.emplace(result.name, rows.size()).second)
        rows.push_back({&result});
    }
  }
  std::map<Strings, size_t> group_of;
  for (const auto& cell : matrix.cells) {
    if (cell.report.results.empty()) continue;
    Strings answers(rows.size(), "-");
    for (const auto& result : cell.report.results) {
      if (!result.is_private) answers[row_of.at(result.name)] = result.shown();
    }
    const auto [entry, added] = group_of.emplace(answers, groups.size());
    if (added) groups.push_back({letters(groups.size())});
    groups[entry->second].cells.push_back(&cell);
    for (size_t i = 0; added && i < rows.size(); ++i) {
      rows[i].answers.push_back(answers[i]);
      rows[i].differs = rows[i].differs || answers[i] != rows[i].answers[0];
    }
  }
  std::ranges::stable_partition(rows, [](const Row& row) { return row.differs; });
}

std::string Grid::label_of(const Cell& cell) const {
  const auto found =
      std::ranges::find_if(groups, [&](const Group& group) { return has(group.cells, &cell); });
  return found == groups.end() ? "-" : found->label;
}

size_t Grid::differing() const {
  return static_cast<size_t>(
      std::ranges::count_if(rows, [](const Row& row) { return row.differs; }));
}

}  // namespace kfeat
