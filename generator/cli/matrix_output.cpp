#include "cli/matrix_output.hpp"

#include <nlohmann/json.hpp>

#include "matrix/baseline.hpp"
#include "matrix/reports.hpp"

namespace kfeat {

void MatrixOutput::declare(Parser& parser) {
  parser.option("-o,--output", folder_, "DIR",
                "Where to write the reports (default: kfeat-matrix)");
  parser.option("--baseline", baseline_path_, "FILE|DIR",
                "An earlier matrix.json; an answer that changed fails its cell");
  parser.flag("--json", json_, "Print matrix.json");
}

fs::path MatrixOutput::prepare() {
  fs::path folder = user_path(folder_.empty() ? "." : folder_);
  if (baseline_path_.empty()) return folder;
  const fs::path typed = user_path(baseline_path_);
  const fs::path file = is_folder(typed) ? typed / "matrix.json" : typed;
  baseline_ = read_matrix(file);
  const auto is_baseline = [&](const char* report) { return same_file(file, folder / report); };
  if (std::ranges::any_of(kMatrixReports, is_baseline) ||
      is_within(real_path(file), real_path(folder / "cells"))) {
    throw bad_input(
        "this run would replace its own baseline, {}\nfix: choose another folder with -o, or copy "
        "the baseline out of {}",
        file.string(), folder.string());
  }
  return folder;
}

Exit MatrixOutput::finish(Matrix& matrix, Context& context, const Strings& planned) const {
  if (baseline_) {
    apply_baseline(matrix, *baseline_, planned);
    Strings unknown;
    for (const auto& cell : matrix.cells) {
      if (cell.baseline->cell.empty() && !cell.is_unsupported()) unknown.push_back(cell.name);
    }
    if (!unknown.empty())
      context.console.notice("the baseline lacks these targets: " + printable(join(unknown, ", ")));
    if (!matrix.maybe_vanished.empty()) {
      context.console.notice("only merge can tell whether these targets have vanished: " +
                             printable(join(matrix.maybe_vanished, ", ")));
    }
  }
  if (matrix.shards > 1 && !matrix.cells.empty() &&
      matrix.count_unsupported() == matrix.cells.size())
    context.console.notice(
        "every target of this shard is unsupported; only merge can tell whether the matrix checked "
        "any");
  const fs::path folder = user_path(folder_.empty() ? "." : folder_);
  write_matrix_reports(matrix, folder, context);
  if (json_ || context.console.quiet) {
    for (const auto& text : matrix.baseline_findings()) context.console.error(printable(text));
    if (matrix.checked_nothing())
      context.console.error("every target is unsupported, so nothing was checked");
  }
  if (json_) {
    context.console.print(dump(to_json(matrix)));
  } else if (!context.console.quiet) {
    print_matrix(matrix, context.console);
    context.console.print(fmt::format(
        "wrote matrix.html, matrix.md, matrix.json and junit.xml in {}", folder.string()));
  }
  return matrix.passed() ? Exit::done : Exit::finding;
}

}  // namespace kfeat
