#pragma once

#include "verify/loader.hpp"

namespace kfeat {

/// A reason why the kernel refuses a module.
struct Problem {
  std::string kind;  ///< One of the kinds that docs/verify.md lists.
  std::string symbol;
  std::string message;
  std::string fix;
  std::optional<uint32_t> module_crc;
  std::optional<uint32_t> target_crc;
};

struct Verification {
  std::vector<Problem> problems;  ///< Each of these stops the module from loading.
  Strings doubts;                 ///< What might stop it, and kfeat cannot decide.
  Strings notes;                  ///< Flaws with which it still loads.
  /// The modules that it needs, each with its file if that is known.
  std::map<std::string, std::string> needs;

  /// Records a breach of a rule that only some kernels have.
  void add(Rule rule, Problem problem) {
    if (rule == Rule::present) {
      problems.push_back(std::move(problem));
    } else if (rule == Rule::unknown) {
      doubts.push_back(problem.message + "; the headers do not show if this kernel refuses that");
    } else {
      notes.push_back(problem.message + "; this kernel does not check that");
    }
  }
};

}  // namespace kfeat
