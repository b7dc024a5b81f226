#pragma once

#include "engine/evaluate/engine.hpp"
#include "matrix/matrix.hpp"
#include "matrix/plan.hpp"

// One cell, which runs as a process of its own so that a launcher can put it elsewhere. The two
// sides talk through files in the cell's folder.
namespace kfeat {

constexpr const char* kOrderFile = "order";
constexpr const char* kResultFile = "cell.json";
/// The cell as it was when its latest stage began.
constexpr const char* kProgressFile = "progress.json";

struct CellOrder {
  CellSpec spec;
  ContextOptions context;
  EngineKind engine = EngineKind::fast;

  static auto fields(auto& o) { return std::tie(o.spec, o.context, o.engine); }
};

/// Configures into `folder`, builds and verifies. A fault is the cell's status, not an exception.
Cell run_cell(const CellOrder& order, const fs::path& folder, Console& console);

}  // namespace kfeat
