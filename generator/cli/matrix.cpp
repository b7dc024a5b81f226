#include <nlohmann/json.hpp>

#include "base/support/record.hpp"
#include "cli/commands.hpp"
#include "cli/matrix_output.hpp"
#include "cli/options.hpp"
#include "matrix/reports.hpp"
#include "matrix/run.hpp"

namespace kfeat {
namespace {

void read_shard(const std::string& typed, MatrixRun& run) {
  const auto parts = split(typed, '/');
  const long long index = parse_integer(parts.front()).value_or(0);
  const long long count = parse_integer(parts.back()).value_or(0);
  if (parts.size() != 2 || index < 1 || index > count)
    throw bad_input("--shard: '{}' is not I/N, with I from 1 to N", typed);
  run.shard = static_cast<size_t>(index);
  run.shards = static_cast<size_t>(count);
}

}  // namespace

Exit run_matrix(Parser& parser, Console& console) {
  std::string file;
  std::string shard = "1/1";
  bool list = false;
  MatrixOutput output;
  ReposFlag repos;
  RunFlags run_flags;
  parser.argument("FILE", file, "The matrix file, in TOML");
  output.declare(parser);
  parser.option("--shard", shard, "I/N", "Run every Nth cell, from the Ith");
  parser.flag("--list", list, "Only print the names of the cells");
  repos.declare(parser);
  run_flags.options.timeout = kDefaultCellTimeout;
  run_flags.declare(parser, "one cell");
  parser.parse();

  MatrixRun run{.output = output.prepare(),
                .context = run_flags.resolve(),
                .engine = run_flags.engine_kind()};
  read_shard(shard, run);
  if (!list) remove_matrix_reports(run.output);
  const auto context = run_flags.open(console);
  const auto plan = read_plan(user_path(file), repos.resolve(), *context);
  if (list) {
    for (size_t i = run.shard - 1; i < plan.size(); i += run.shards)
      console.print(printable(plan[i].name));
    return Exit::done;
  }
  Matrix matrix = run_matrix(plan, run, *context);
  Strings planned;
  for (const auto& spec : plan) planned.push_back(spec.name);
  return output.finish(matrix, *context, planned);
}

Exit run_cell(Parser& parser, Console& console) {
  std::string typed;
  parser.argument("FOLDER", typed, "The cell's folder, with its order");
  parser.parse();

  const fs::path folder = typed;
  AtomicFile(folder / kResultFile,
             dump(to_json(run_cell(from_record<CellOrder>(read_file(folder / kOrderFile)), folder,
                                   console)),
                  -1))
      .commit();
  return Exit::done;
}

}  // namespace kfeat
