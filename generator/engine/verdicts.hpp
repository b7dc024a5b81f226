#pragma once

#include "engine/compiler.hpp"

namespace kfeat {

/// What one compile proves about one of the queries in its file.
struct Verdict {
  std::optional<Fact> fact;
  /// With no fact: how many queries it may share its next file with. 0 for as many as before.
  size_t limit = 0;
};

/// A yes is proved only by a compile with no error at all, since compilers report some errors once
/// a file. A no is proved by an error in the query's own lines, provided that the includes and the
/// frame between the queries have none; if they have, the file is halved.
std::vector<Verdict> judge_batch(const std::vector<Query>& batch, const Compiled& compiled);

/// The fact of a query that failed with this error.
Fact failure(const Diagnostic& error);

}  // namespace kfeat
