#pragma once

#include "drift/change.hpp"
#include "drift/source/uses.hpp"
#include "engine/evaluate/engine.hpp"

namespace kfeat {

/// A pack, as TOML, with a probe for each change from the first engine's target to another's.
/// `drifts` has an entry for each of those others. Each probe has been seen to tell two targets
/// apart; a change for which none does, and an error that no change explains, gets a comment.
std::string suggest_probes(const std::vector<SourceDrift>& drifts,
                           const std::vector<Engine*>& engines, const Probes& given,
                           const Uses& uses, Console& console);

/// What to do about an error that no probe mends; empty if there is nothing to say.
std::string advice_for_error(const BuildError& error);

}  // namespace kfeat
