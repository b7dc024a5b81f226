#include "matrix/baseline.hpp"

#include <set>

#include "drift/change.hpp"
#include "target/trees/release_order.hpp"

namespace kfeat {
namespace {

// What an update leaves of a cell's name: "clang-" and "+ofed-24.10", for example.
std::string name_without_release(const Cell& cell) {
  return replace_all(cell.name, cell.report.target.release, "");
}

bool can_succeed(const Cell& old_cell, const Cell& cell) {
  const TargetInfo& before = old_cell.report.target;
  const TargetInfo& after = cell.report.target;
  if (before.release.empty() || after.release.empty() || before.arch != after.arch ||
      !are_of_one_series(before.release, after.release)) {
    return false;
  }
  if (before.stack == after.stack) return before.stack_version == after.stack_version;
  // A stack that stops working is reported as none, and that is the very change to catch.
  return (before.stack == StackKind::none || after.stack == StackKind::none) &&
         name_without_release(old_cell) == name_without_release(cell);
}

// Of the baseline's cells, which come oldest first, the one that this new cell most likely follows.
// That one has vanished, or is an older errata that its repository keeps.
const Cell* find_predecessor(const Cell& cell, const std::vector<const Cell*>& old_cells,
                             const std::vector<const Cell*>& vanished) {
  const TargetInfo& target = cell.report.target;
  const auto likeness = [&](const Cell* old_cell) {
    const TargetInfo& before = old_cell->report.target;
    const bool is_newer = is_older(target.release, before.release);
    return std::tuple(name_without_release(*old_cell) == name_without_release(cell),
                      before.make == target.make, !is_newer);
  };
  const Cell* best = nullptr;
  for (const Cell* old_cell : old_cells) {
    const bool is_older_errata = !old_cell->is_unsupported() &&
                                 name_without_release(*old_cell) == name_without_release(cell) &&
                                 is_older(old_cell->report.target.release, target.release);
    if ((is_older_errata || has(vanished, old_cell)) && can_succeed(*old_cell, cell) &&
        (best == nullptr || likeness(old_cell) >= likeness(best)))
      best = old_cell;
  }
  return best;
}

}  // namespace

void apply_baseline(Matrix& matrix, const Matrix& baseline, const Strings& planned) {
  std::set<std::string_view> present(planned.begin(), planned.end());
  for (const auto& cell : matrix.cells) present.insert(cell.name);
  std::map<std::string_view, const Cell*> by_name;
  std::vector<const Cell*> vanished;
  const std::vector<const Cell*> old_cells = baseline.by_version();
  for (const Cell* old_cell : old_cells) {
    by_name[old_cell->name] = old_cell;
    // An unsupported cell had no answers to lose.
    if (!present.contains(old_cell->name) && !old_cell->is_unsupported())
      vanished.push_back(old_cell);
  }
  std::set<const Cell*> replaced;
  for (auto& cell : matrix.cells) {
    cell.changes.clear();
    cell.baseline.emplace();
    const bool is_new = !by_name.contains(cell.name);
    const Cell* old_cell =
        is_new ? find_predecessor(cell, old_cells, vanished) : by_name.at(cell.name);
    if (old_cell == nullptr) continue;
    replaced.insert(old_cell);
    // One update may take the place of several older ones.
    for (const Cell* other : vanished) {
      if (is_new && can_succeed(*other, cell) &&
          name_without_release(*other) == name_without_release(cell))
        replaced.insert(other);
    }
    const Comparison comparison = compare_reports(old_cell->report, cell.report);
    cell.baseline = BaselineMatch{old_cell->name, comparison.compared, comparison.not_compared,
                                  comparison.compared == 0 && !old_cell->report.results.empty() &&
                                      !cell.report.results.empty()};
    cell.baseline->lost = cell.is_unsupported() && !old_cell->report.results.empty();
    for (const auto& change : comparison.probes)
      cell.changes.push_back({change.before.name, change.before.shown(), change.after.shown()});
  }
  for (const auto& cell : matrix.cells) present.erase(cell.name);
  const bool new_elsewhere =
      std::ranges::any_of(present, [&](const auto& name) { return !by_name.contains(name); });
  matrix.vanished.clear();
  matrix.maybe_vanished.clear();
  for (const Cell* old_cell : vanished) {
    if (!replaced.contains(old_cell))
      (new_elsewhere ? matrix.maybe_vanished : matrix.vanished).push_back(old_cell->name);
  }
}

}  // namespace kfeat
