#pragma once

#include "drift/change.hpp"
#include "engine/inspector.hpp"

namespace kfeat {

struct SourceOptions {
  fs::path folder;
  Strings include_dirs;
  Strings defines;
};

/// A target with the answers that its kfeat_config.h holds.
struct LiveSide {
  Inspector& inspector;
  const Report& report;
};

/// What the module's source uses, in code that both sides compile, and the new side has not or has
/// otherwise. Only the old side need compile the source.
std::vector<Drift> find_source_drift(const SourceOptions& options, const LiveSide& before,
                                     const LiveSide& after, Context& context);

}  // namespace kfeat
