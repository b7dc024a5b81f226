#pragma once

#include "engine/query.hpp"

namespace kfeat {

/// The facts of queries that compiled together without an error, read from the output.
std::vector<Fact> harvest(const std::vector<Query>& queries, const fs::path& output);

}  // namespace kfeat
