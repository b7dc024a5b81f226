#pragma once

#include "support/workshop.hpp"
#include "target/target.hpp"

namespace kfeat {

/// All that is needed to run one cell, on this machine or behind its launcher. Paths are absolute.
struct CellSpec {
  std::string name;
  TargetOptions target;
  Strings probes;
  std::string prefix;
  std::string build;
  fs::path project;  ///< the matrix file's folder
  Strings launcher;
  int timeout = 0;
};

/// The cells of a matrix file, in its order. Throws `bad_input` with file and line.
std::vector<CellSpec> read_plan(const fs::path& file, Workshop& shop);

}  // namespace kfeat
