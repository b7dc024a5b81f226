#pragma once

#include "export/packs.hpp"

namespace kfeat {

/// In a check's C, this, a probe's name and "@" stand for the answer that it sees.
constexpr std::string_view kSeenMark = "@kfeat_sees_";

/// What the engine has decided about these probes, as lines for templates/export/plan.awk: their
/// steps, the C of each query alone and in a shared file, and the headers to precompile.
Strings script_plan(const Probes& probes, const CarriedPacks& packs);

}  // namespace kfeat
