#pragma once

#include <vector>

#include <cstddef>

namespace kfeat {

/// What matters about a query when it is put into a file with others.
struct BatchItem {
  size_t limit = 0;  ///< The most queries that its file may hold; 0 for no limit.
  bool likely_to_fail = false;
};

/// Divides queries of one kind with the same includes into files, for `cores` cores to compile.
/// Each file is a list of positions in `items`.
///
/// A query passes only in a file without errors. So if there is a core to spare, those that are
/// likely to fail get a file of their own, and the others then need no second parse.
std::vector<std::vector<size_t>> divide_into_files(const std::vector<BatchItem>& items,
                                                   size_t cores);

}  // namespace kfeat
