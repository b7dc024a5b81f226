#pragma once

#include <array>

#include "base/process/context.hpp"
#include "matrix/matrix.hpp"

namespace kfeat {

inline constexpr std::array kMatrixReports = {"matrix.json", "matrix.md", "junit.xml",
                                              "matrix.html"};

/// Removes the reports of an earlier run, so that a run which is stopped leaves none that say it
/// passed. Throws `bad_input` if a file of such a name is not kfeat's. `keep_json` is for a
/// merge that reads this folder's matrix.json.
void remove_matrix_reports(const fs::path& output, bool keep_json = false);
/// Writes each of `kMatrixReports`.
void write_matrix_reports(const Matrix& matrix, const fs::path& output, Context& context);
/// The cells' outcomes, and the probes that differ.
void print_matrix(const Matrix& matrix, Console& console);

}  // namespace kfeat
