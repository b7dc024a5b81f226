#pragma once

#include <array>

#include "base/process/context.hpp"
#include "matrix/matrix.hpp"

namespace kfeat {

inline constexpr std::array kMatrixReports = {"matrix.json", "matrix.md", "junit.xml",
                                              "matrix.html"};

/// Writes each of `kMatrixReports`.
void write_matrix_reports(const Matrix& matrix, const fs::path& output, Context& context);
/// The cells' outcomes, and the probes that differ.
void print_matrix(const Matrix& matrix, Console& console);

}  // namespace kfeat
