#pragma once

#include "base/process/context.hpp"
#include "cli/parser.hpp"
#include "matrix/matrix.hpp"

namespace kfeat {

/// How `matrix` and `merge` both end.
class MatrixOutput {
 public:
  void declare(Parser& parser);
  /// Reads the baseline, and gives the output folder. Throws `bad_input` if the run would write
  /// over the baseline.
  fs::path prepare();
  /// For one shard, `planned` names the cells of the whole matrix.
  Exit finish(Matrix& matrix, Context& context, const Strings& planned = {}) const;

 private:
  std::string folder_ = "kfeat-matrix";
  std::string baseline_path_;
  std::optional<Matrix> baseline_;
  bool json_ = false;
};

}  // namespace kfeat
