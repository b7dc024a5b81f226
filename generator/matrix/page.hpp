#pragma once

#include "matrix/grid.hpp"

namespace kfeat {

/// What the templates of matrix.html and junit.xml are given.
Json page_data(const Matrix& matrix, const Grid& grid, const std::string& summary,
               const fs::path& output);

}  // namespace kfeat
