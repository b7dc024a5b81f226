#include "matrix/run.hpp"

#include <nlohmann/json.hpp>

#include "base/support/hash.hpp"
#include "matrix/user_command.hpp"

namespace kfeat {
namespace {

// What shards must agree on. Paths are left out, since each may run in a checkout of its own.
Strings identity(const CellSpec& spec) {
  Strings parts = {spec.name, spec.prefix, spec.build};
  if (spec.kabi) parts.emplace_back("kabi");
  if (spec.target.o2ib_errata) parts.emplace_back("o2ib-errata");
  for (const auto& pack : spec.probes) parts.push_back(fs::path(pack).filename());
  for (const auto& [name, value] : spec.target.make) append(parts, {name, value});
  return parts;
}

// Takes in a file that the cell's process wrote, and removes it. False if there is none.
bool take_cell_file(const char* name, Cell& cell, const fs::path& folder, const fs::path& cache) {
  auto text = try_read(folder / name);
  if (!text) return false;
  fs::remove(folder / name);
  // Shards run with other folders and caches, and must still give the same reports.
  text = replace_all(*text, folder.string() + "/", cell.folder().string() + "/");
  if (!cache.empty()) text = replace_all(*text, cache.string() + "/", "$KFEAT_CACHE_DIR/");
  const size_t index = cell.index;
  cell = cell_from_json(parse_json(*text, folder / name), folder / name);
  cell.index = index;
  return true;
}

void collect(Cell& cell, const Finished& run, const fs::path& folder, const CellSpec& spec,
             const fs::path& cache) {
  const bool ended = run.exited() && take_cell_file(kResultFile, cell, folder, cache);
  if (!ended) {
    if (!take_cell_file(kProgressFile, cell, folder, cache)) cell.stage = "launch";
    cell.status = CellStatus::broken;
    cell.message = fmt::format(
        "{} {}", spec.launcher.empty() ? "the cell" : "the launcher " + spec.launcher[0],
        run.status());
    if (cell.stage != "launch") cell.message += fmt::format(" in its {} stage", cell.stage);
    if (run.exited()) cell.message += ", and left no result: " + first_error(run.err);
    if (cell.stage == "ofed" && run.ending == Ending::timed_out)
      cell.message += "\nfix: raise 'timeout'; an OFED is slow to build, but is built only once";
    if (cell.stage == "build") cell.errors = error_lines(run.out);
  }
  write_file(folder / "log.txt", run.out + run.err + (ended ? "" : "\n" + cell.message + "\n"));
  std::error_code ignored;
  for (const char* name : {kOrderFile, kResultFile, kProgressFile})
    fs::remove(folder / name, ignored);
}

}  // namespace

fs::path fresh_cell_folder(const fs::path& output, const Cell& cell) {
  const fs::path marker = output / kCellsMarker;
  if (!is_file(marker) && !is_file(output / "matrix.json") &&
      !list_folder(output / "cells").empty()) {
    throw bad_input(
        "{} is there already, and kfeat did not make it\nfix: choose another folder with -o",
        (output / "cells").string());
  }
  fs::path folder = output / cell.folder();
  std::error_code error;
  fs::remove_all(folder, error);
  fs::create_directories(folder, error);
  if (error) throw bad_input("cannot make {}: {}", folder.string(), error.message());
  write_file(marker, "");
  return folder;
}

Matrix run_matrix(const std::vector<CellSpec>& plan, const MatrixRun& run, Context& context) {
  Strings names;
  Matrix matrix{"", run.shard, run.shards};
  for (size_t i = 0; i < plan.size(); ++i) {
    append(names, identity(plan[i]));
    if (i % run.shards + 1 == run.shard) matrix.cells.push_back({i, plan[i].name});
  }
  matrix.plan = digest_of(names).substr(0, 16);

  // The cells do not download, since one that a dead mirror has broken would look like a fault of
  // its kernel, and a launcher's machine may have no network.
  std::vector<RemotePackage> packages;
  for (const auto& cell : matrix.cells) append(packages, plan[cell.index].target.downloads);
  download_packages(packages, context);

  CellOrder order{{}, run.context, run.engine};
  if (!order.context.cache_dir.empty())
    order.context.cache_dir = real_path(order.context.cache_dir);
  // The cells share the one limit; under make's jobserver each has just the token that it runs on.
  const bool jobserver = contains(get_env("MAKEFLAGS"), "--jobserver");
  order.context.jobs =
      jobserver ? 1
                : static_cast<int>(std::max<size_t>(
                      1, context.runner.jobs() / std::max<size_t>(1, matrix.cells.size())));
  auto env = std::make_shared<Variables>(current_environment());
  env->erase("MAKEFLAGS");
  size_t done = 0;
  const auto show_progress = [&] {
    context.console.progress(
        fmt::format("{} of {} done", done, count_of(matrix.cells.size(), "cell")));
  };
  for (auto& cell : matrix.cells) {
    const CellSpec& spec = plan[cell.index];
    const fs::path folder = fresh_cell_folder(real_path(run.output), cell);
    order.spec = spec;
    if (spec.timeout == 0) order.spec.timeout = run.context.timeout;
    order.context.timeout = order.spec.timeout;
    write_file(folder / kOrderFile, to_record(order));
    Command command{spec.launcher, spec.project, env, "", order.spec.timeout};
    append(command.argv, {real_path("/proc/self/exe"), "cell", folder});
    context.runner.submit(
        command, [&, folder, timeout = order.spec.timeout](const Finished& finished) {
          collect(cell, finished, folder, spec, order.context.cache_dir);
          if (finished.ending == Ending::timed_out)
            write_file(folder / kSecondsFile, fmt::format("{}.000\n", timeout));
          const std::string number = fmt::format("[{}/{}] ", ++done, matrix.cells.size());
          context.console.status(fmt::format("{}{}: {}", run.numbered ? number : "",
                                             printable(cell.name), cell.outcome()));
          show_progress();
        });
  }
  show_progress();
  context.runner.wait();
  return matrix;
}

}  // namespace kfeat
