#pragma once

#include "matrix/matrix.hpp"
#include "support/workshop.hpp"

namespace kfeat {

/// Writes matrix.json, matrix.md, junit.xml and matrix.html.
void write_matrix_reports(const Matrix& matrix, const fs::path& output, Workshop& shop);
/// The cells' outcomes, and the probes that differ.
void print_matrix(const Matrix& matrix, Console& console);

}  // namespace kfeat
