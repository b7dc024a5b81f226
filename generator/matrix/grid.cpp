#include "matrix/grid.hpp"

#include <set>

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
  std::map<Strings, size_t> group_with;
  for (const Cell* cell : matrix.by_version()) {
    if (cell->report.results.empty()) continue;
    Strings answers(rows.size(), kNotAsked);
    for (const auto& result : cell->report.results) {
      if (!result.is_private && !result.not_asked) answers[row_of.at(result.name)] = result.shown();
    }
    const auto [entry, added] = group_with.emplace(answers, groups.size());
    if (added) groups.push_back({letters(groups.size())});
    groups[entry->second].cells.push_back(cell);
    for (size_t i = 0; added && i < rows.size(); ++i) rows[i].answers.push_back(answers[i]);
  }
  for (auto& row : rows) {
    std::set<std::string_view> distinct(row.answers.begin(), row.answers.end());
    distinct.erase(kNotAsked);
    row.differs = distinct.size() > 1;
  }
  std::ranges::stable_sort(
      rows, {}, [](const Row& row) { return std::pair(!row.differs, row.is_not_compared()); });
}

std::optional<size_t> Grid::group_of(const Cell& cell) const {
  for (size_t i = 0; i < groups.size(); ++i) {
    if (has(groups[i].cells, &cell)) return i;
  }
  return std::nullopt;
}

size_t Grid::differing() const {
  return static_cast<size_t>(std::ranges::count_if(rows, &Row::differs));
}

size_t Grid::not_compared() const {
  return static_cast<size_t>(std::ranges::count_if(rows, &Row::is_not_compared));
}

}  // namespace kfeat
