#include "cli/commands.hpp"
#include "cli/matrix_output.hpp"
#include "cli/options.hpp"
#include "matrix/run.hpp"

namespace kfeat {
namespace {

constexpr int kCellTimeout = 1800;

void read_shard(const std::string& typed, MatrixRun& run) {
  const auto parts = split(typed, '/');
  const long long index = parse_integer(parts.front()).value_or(0);
  const long long count = parse_integer(parts.back()).value_or(0);
  if (parts.size() != 2 || index < 1 || index > count)
    throw bad_input("--shard: '{}' is not I/N, with I from 1 to N", typed);
  run.shard = static_cast<size_t>(index);
  run.shards = static_cast<size_t>(count);
}

class MatrixCommand : public Subcommand {
 public:
  void declare(Parser& parser) override {
    parser.argument("FILE", file_, "The matrix file, in TOML");
    output_.declare(parser);
    parser.option("--shard", shard_, "I/N", "Run every Nth cell, from the Ith");
    parser.flag("--list", list_, "Only print the names of the cells");
    run_.options.timeout = kCellTimeout;
    run_.declare(parser, "one cell");
  }

  Exit run(Console& console) override {
    MatrixRun run{
        .output = output_.prepare(), .shop = run_.resolve(), .engine = run_.engine_kind()};
    read_shard(shard_, run);
    const auto shop = run_.open(console);
    const auto plan = read_plan(user_path(file_), *shop);
    if (list_) {
      for (size_t i = run.shard - 1; i < plan.size(); i += run.shards)
        console.print(printable(plan[i].name));
      return Exit::done;
    }
    Matrix matrix = run_matrix(plan, run, *shop);
    return output_.finish(matrix, *shop);
  }

 private:
  std::string file_;
  std::string shard_ = "1/1";
  bool list_ = false;
  MatrixOutput output_;
  RunFlags run_;
};

class CellCommand : public Subcommand {
 public:
  void declare(Parser& parser) override {
    parser.argument("FOLDER", folder_, "The cell's folder, with its order");
  }

  Exit run(Console& console) override {
    const fs::path folder = folder_;
    AtomicFile(folder / kResultFile,
               to_json(run_cell(read_order(folder), folder, console)).dump(-1))
        .commit();
    return Exit::done;
  }

 private:
  std::string folder_;
};

}  // namespace

SubcommandEntry matrix_command() {
  return {"matrix", "Probe, build and verify on many targets at once",
          "  kfeat matrix ci.toml -o out\n  kfeat matrix ci.toml -o out-2 --shard 2/4 --baseline "
          "main/matrix.json",
          std::make_shared<MatrixCommand>()};
}

SubcommandEntry cell_command() {
  return {"cell", "", "  (kfeat matrix runs this, behind a cell's launcher)",
          std::make_shared<CellCommand>()};
}

}  // namespace kfeat
