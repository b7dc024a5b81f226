#pragma once

#include "engine/engine.hpp"
#include "matrix/matrix.hpp"
#include "matrix/plan.hpp"

// One cell, which runs as a process of its own so that a launcher can put it elsewhere. The two
// sides talk through files in the cell's folder.
namespace kfeat {

constexpr const char* kOrderFile = "order.json";
constexpr const char* kResultFile = "cell.json";

struct CellOrder {
  CellSpec spec;
  WorkshopOptions shop;
  EngineKind engine = EngineKind::fast;
};

std::string serialize(const CellOrder& order);
CellOrder read_order(const fs::path& folder);

/// Configures into `folder`, builds and verifies. A fault is the cell's status, not an exception.
Cell run_cell(const CellOrder& order, const fs::path& folder, Console& console);

}  // namespace kfeat
