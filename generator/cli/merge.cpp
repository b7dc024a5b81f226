#include "cli/commands.hpp"
#include "cli/matrix_output.hpp"
#include "matrix/reports.hpp"
#include "matrix/run.hpp"

namespace kfeat {

Exit run_merge(Parser& parser, Console& console) {
  Strings shards;
  MatrixOutput output;
  parser.arguments("SHARDS", shards, "The output folders of 'kfeat matrix --shard'");
  output.declare(parser);
  parser.parse();

  if (shards.empty()) throw bad_input("merge needs the folders of the shards");
  std::vector<fs::path> folders;
  for (const auto& typed : shards) folders.push_back(user_path(typed));
  Context context({}, console);
  const fs::path folder = output.prepare();
  const auto is_output = [&](const fs::path& shard) {
    return same_file(shard, folder) || same_file(shard, folder / "matrix.json");
  };
  remove_matrix_reports(folder, std::ranges::any_of(folders, is_output));
  Matrix matrix = merge_shards(folders, folder);
  return output.finish(matrix, context);
}

}  // namespace kfeat
