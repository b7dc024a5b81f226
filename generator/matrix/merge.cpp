#include "matrix/merge.hpp"

#include "base/support/hash.hpp"
#include "matrix/run.hpp"

namespace kfeat {
namespace {

constexpr const char* kLabelAdvice =
    "fix: give each result once; to keep both, label them, as in 'kfeat merge alma=DIR1 "
    "rocky=DIR2'";

struct SavedShard {
  fs::path path;  ///< As it was given.
  Matrix matrix;

  fs::path folder() const { return is_folder(path) ? path : fs::absolute(path).parent_path(); }
};

// One run of a matrix file. A run that was not split has one shard.
struct SavedRun {
  std::string label;
  std::map<size_t, SavedShard> shards;

  const SavedShard& first() const { return shards.begin()->second; }
  bool is_whole() const { return shards.size() == first().matrix.shards; }
  std::string labelled(const std::string& name) const {
    return label.empty() ? name : label + "-" + name;
  }
};

std::vector<SavedRun> read_runs(const std::vector<MergeInput>& inputs) {
  std::vector<SavedRun> runs;
  for (const auto& [path, label] : inputs) {
    if (!path_exists(is_folder(path) ? path / "matrix.json" : path)) {
      throw bad_input(
          "there are no results in {}\nfix: see why that run did not end, and repeat it",
          path.string());
    }
    Matrix shard = read_matrix(path);
    auto run = runs.begin();
    while (run != runs.end() && (run->label != label || run->first().matrix.plan != shard.plan ||
                                 run->first().matrix.shards != shard.shards))
      ++run;
    if (run == runs.end()) run = runs.insert(run, {label});
    const size_t number = shard.shard;
    if (run->shards.contains(number)) {
      throw bad_input("{} is given twice: {} and {}\n{}",
                      shard.shards == 1 ? "a matrix with the same cells"
                                        : fmt::format("shard {}/{}", number, shard.shards),
                      run->shards.at(number).path.string(), path.string(), kLabelAdvice);
    }
    run->shards.emplace(number, SavedShard{path, std::move(shard)});
  }
  return runs;
}

void require_whole(const SavedRun& run, const std::vector<SavedRun>& all) {
  const std::string name = run.first().path;
  if (!run.is_whole()) {
    size_t missing = 1;
    while (run.shards.contains(missing)) ++missing;
    std::string message = fmt::format("shard {}/{} is missing from the run of {}", missing,
                                      run.first().matrix.shards, name);
    for (const auto& other : all) {
      if (&other == &run || other.is_whole()) continue;
      message += fmt::format(
          "\n{} and {} are shards of different matrices, or of different splits of one{}", name,
          other.first().path.string(),
          other.label == run.label ? "" : ", or differ in their labels");
    }
    throw Error(Exit::bad_input, message);
  }
  std::multiset<size_t> places;
  for (const auto& entry : run.shards) {
    for (const auto& cell : entry.second.matrix.cells) places.insert(cell.index);
  }
  for (size_t i = 0; i < std::max<size_t>(1, places.size()); ++i) {
    if (places.count(i) != 1) {
      throw bad_input("{} and its fellow shards do not hold cell {} of their matrix exactly once",
                      name, i + 1);
    }
  }
}

// A name stands for a cell in the reports, in the folders and in a baseline. If two runs have the
// same one, only the user can say whether one is a stale copy, or how the two differ.
void require_distinct_names(const std::vector<SavedRun>& runs) {
  std::map<std::string, const SavedShard*> homes;
  for (const auto& run : runs) {
    for (const auto& [number, shard] : run.shards) {
      for (const auto& cell : shard.matrix.cells) {
        const auto [home, added] = homes.emplace(run.labelled(cell.name), &shard);
        if (added) continue;
        throw bad_input("the cell '{}' is in both {} and {}\n{}", printable(home->first),
                        home->second->path.string(), shard.path.string(), kLabelAdvice);
      }
    }
  }
}

// The baseline's cells that none of the run's shards replaced. Gives nothing if none of them had a
// baseline.
std::optional<Strings> vanished_from(const SavedRun& run) {
  std::optional<Strings> vanished;
  for (const auto& entry : run.shards) {
    const Matrix& shard = entry.second.matrix;
    Strings names = shard.vanished;
    append(names, shard.maybe_vanished);
    if (names.empty() && (shard.cells.empty() || !shard.cells[0].baseline)) continue;
    if (!vanished) vanished = names;
    std::erase_if(*vanished, [&](const auto& name) { return !has(names, name); });
  }
  return vanished;
}

// Carries over what the runs found against baselines of their own.
void keep_baseline_findings(const std::vector<SavedRun>& runs, Matrix& merged) {
  // A run that was held to the baseline of the whole takes the other runs' cells for vanished.
  std::set<std::string> accounted_for;
  for (const auto& cell : merged.cells) {
    accounted_for.insert(cell.name);
    if (cell.baseline) accounted_for.insert(cell.baseline->cell);
  }
  for (const auto& run : runs) {
    const auto vanished = vanished_from(run);
    if (!vanished) continue;
    for (const auto& name : *vanished) {
      if (!run.label.empty() || !accounted_for.contains(name))
        append_new(merged.vanished, run.labelled(name));
    }
    for (auto& cell : merged.cells) {
      if (!cell.baseline) cell.baseline.emplace();
    }
  }
}

// Gives the cell its label, and copies its folder to the output's.
Cell take_cell(Cell cell, const SavedRun& run, const SavedShard& shard, const fs::path& output) {
  const fs::path old_folder = cell.folder();
  cell.name = run.labelled(cell.name);
  cell.message = replace_all(cell.message, old_folder.string() + "/", cell.folder().string() + "/");
  const fs::path from = shard.folder() / old_folder;
  const fs::path to = output / cell.folder();
  // The log of an earlier run must not pass for that of a shard which came without its own.
  if ((is_folder(from) || is_folder(to)) && !same_file(from, to)) {
    fresh_cell_folder(output, cell);
    if (is_folder(from))
      fs::copy(from, to, fs::copy_options::recursive | fs::copy_options::skip_symlinks);
  }
  return cell;
}

}  // namespace

Matrix merge_results(const std::vector<MergeInput>& inputs, size_t expected_runs,
                     const fs::path& output) {
  const std::vector<SavedRun> runs = read_runs(inputs);
  Strings plans;
  Strings paths;
  for (const auto& run : runs) {
    require_whole(run, runs);
    plans.push_back(run.labelled(run.first().matrix.plan));
    paths.push_back(run.first().path);
  }
  if (expected_runs != 0 && runs.size() != expected_runs) {
    throw bad_input("--runs is {}, but the results are those of {}: {}\nfix: {}", expected_runs,
                    count_of(runs.size(), "run"), join(paths, ", "),
                    runs.size() < expected_runs ? "see which job left no results, and repeat it"
                                                : "remove stale results, or raise --runs");
  }
  require_distinct_names(runs);

  Matrix merged{plans.size() == 1 ? plans[0] : digest_of(plans).substr(0, 16)};
  for (const auto& run : runs) {
    const size_t earlier = merged.cells.size();
    for (const auto& [number, shard] : run.shards) {
      for (const auto& cell : shard.matrix.cells)
        merged.cells.emplace_back(take_cell(cell, run, shard, output)).index += earlier;
    }
  }
  std::ranges::sort(merged.cells, {}, &Cell::index);
  keep_baseline_findings(runs, merged);
  return merged;
}

}  // namespace kfeat
