#pragma once

#include "base/process/context.hpp"
#include "target/toolchain/target.hpp"

namespace kfeat {

/// All that is needed to run one cell, on this machine or behind its launcher. Paths are absolute.
struct CellSpec {
  std::string name;
  std::string release;  ///< The kernel's, if it is known before the cell runs.
  TargetOptions target;
  Strings probes;
  std::string prefix;
  std::string build;
  fs::path project;  ///< the matrix file's folder
  Strings launcher;
  int timeout = 0;
  bool kabi = false;    ///< The built modules must keep to the kernel's kABI stablelist.
  std::string prepare;  ///< If set, a shell command that makes the kernel's tree.
  std::string label;    ///< What `prepare` is to make, such as a git tag.
  /// Set for `kfeat history`. The cell then writes no outputs, and answers these probes and C
  /// names, or every probe if there are none.
  std::optional<Strings> history_names;

  static auto fields(auto& s) {
    return std::tie(s.name, s.target, s.probes, s.prefix, s.build, s.project, s.timeout, s.kabi,
                    s.prepare, s.label, s.history_names);
  }
};

/// The cells of a matrix file, in its order. `repos`, if any, replace those at the top of the file.
/// Throws `bad_input` with file and line.
std::vector<CellSpec> read_plan(const fs::path& file, const Strings& repos, Context& context);

}  // namespace kfeat
