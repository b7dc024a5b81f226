#include "matrix/merge.hpp"

#include "cli/commands.hpp"
#include "cli/matrix_output.hpp"
#include "matrix/reports.hpp"

namespace kfeat {
namespace {

// Reads DIR or LABEL=DIR. A folder that has "=" in its name is no label.
MergeInput read_merge_input(const std::string& typed) {
  const size_t equals = typed.find('=');
  if (equals == std::string::npos || contains(typed.substr(0, equals), "/") ||
      path_exists(user_path(typed)))
    return {user_path(typed)};
  if (equals == 0 || equals + 1 == typed.size())
    throw bad_input("'{}' is neither a folder of results nor LABEL=DIR", typed);
  return {user_path(typed.substr(equals + 1)), typed.substr(0, equals)};
}

}  // namespace

Exit run_merge(Parser& parser, Console& console) {
  Strings results;
  int runs = 0;
  MatrixOutput output;
  parser.arguments(
      "RESULTS", results,
      "Output folders of 'kfeat matrix'; LABEL=DIR puts LABEL- before its cells' names");
  output.declare(parser);
  parser.option("--runs", runs, "N",
                "Refuse unless there are N runs; the shards of one count as one");
  parser.parse();

  if (results.empty()) throw bad_input("merge needs the folders of the runs or shards");
  Context context({}, console);
  const fs::path folder = output.prepare();
  std::vector<MergeInput> inputs;
  bool reads_output = false;
  for (const auto& typed : results) {
    const auto& [path, label] = inputs.emplace_back(read_merge_input(typed));
    if (!same_file(path, folder) && !same_file(path, folder / "matrix.json")) continue;
    reads_output = true;
    if (!label.empty()) {
      throw bad_input(
          "the cells of {} cannot be labelled in place\nfix: choose another folder with -o",
          path.string());
    }
  }
  remove_matrix_reports(folder, reads_output);
  Matrix matrix = merge_results(inputs, static_cast<size_t>(runs), folder);
  return output.finish(matrix, context);
}

}  // namespace kfeat
