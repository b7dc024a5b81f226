#pragma once

#include "engine/query/query.hpp"
#include "target/compile/diagnostics.hpp"

namespace kfeat {

struct Passed {};
/// The compile proved nothing about the query, so it must be compiled again.
struct Retry {
  size_t limit = 0;  ///< The most queries that its next file may hold; 0 for as many as before.
};
using Attribution = std::variant<Passed, CompileError, Retry>;

/// Decides what one compile proves about each of the `count` queries in its file. A warning
/// counts if it came after the includes, and not from one of the `target_headers` opened later.
///
/// A query has passed only if the file has no error at all, since compilers report some errors once
/// a file. It has failed if there is an error in its own lines, provided that the frame between the
/// queries has none; if it has, the file is halved. An error in the includes is every query's.
std::vector<Attribution> attribute_errors(size_t count, const Diagnostics& diagnostics,
                                          const Strings& target_headers = {});

}  // namespace kfeat
