#pragma once

#include "drift/change.hpp"
#include "drift/source/module_build.hpp"

namespace kfeat {

/// A pack with a probe for each drift, as TOML. Each has been seen to tell the two sides apart; a
/// drift for which none does gets a comment.
std::string suggest_probes(const std::vector<Drift>& drifts, const LiveSide& before,
                           const LiveSide& after);

}  // namespace kfeat
