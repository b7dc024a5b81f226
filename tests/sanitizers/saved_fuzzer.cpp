// A saved kfeat.json or matrix.json, which diff, merge and a baseline read.
#include <nlohmann/json.hpp>

#include "drift/change.hpp"
#include "engine/report/report_json.hpp"
#include "fuzz.hpp"
#include "matrix/matrix.hpp"

namespace kfeat {
namespace {

// Reads the text as a file and writes it out again. Gives nothing if it is refused.
template <typename Reader>
std::optional<std::string> rewritten(std::string_view text, Reader read) {
  static TempDir folder;
  const fs::path file = folder.path() / "saved.json";
  write_file(file, text);
  try {
    return dump(to_json(read(file)));
  } catch (const Error& error) {
    require(error.code() == Exit::bad_input && contains(error.what(), "saved.json"),
            "a bad file is refused by its name");
    return std::nullopt;
  }
}

Report checked_report(const fs::path& file) {
  Report report = read_report(file);
  require(compare_reports(report, report).probes.empty(), "a report does not differ from itself");
  return report;
}

Matrix checked_matrix(const fs::path& file) {
  Matrix matrix = read_matrix(file);
  for (const auto& cell : matrix.cells) {
    require(cell.folder().lexically_normal().parent_path() == "cells",
            "a cell's folder is inside the matrix's");
  }
  return matrix;
}

}  // namespace

void fuzz(std::string_view input) {
  if (const auto report = rewritten(input, checked_report))
    require(rewritten(*report, checked_report) == report, "a report comes back as it was saved");
  if (const auto matrix = rewritten(input, checked_matrix))
    require(rewritten(*matrix, checked_matrix) == matrix, "a matrix comes back as it was saved");
}

}  // namespace kfeat
