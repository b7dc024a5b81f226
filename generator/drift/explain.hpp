#pragma once

#include "engine/evaluate/engine.hpp"

namespace kfeat {

/// One step in the tree of probes that the explained probe depends on.
struct Link {
  int depth = 0;
  Condition condition;
  std::string answer;  ///< The answer of the probe that the condition names.
  std::string reason;
  bool met = false;
  bool seen = false;  ///< Listed in `sees`: a no does not skip the probe.
};

/// Why a probe got its answer, or what a C name is on the target.
struct Explanation {
  TargetInfo target;
  std::string name;
  std::optional<Result> result;  ///< for a probe
  std::string defined;
  Strings keys;  ///< The probe's keys that change how it is decided.
  std::vector<Link> chain;
  Reproduction compile;
  std::string header;  ///< the one to include, or the file that a `header` probe found
  std::vector<Declaration> declarations;
  Strings shadowed;  ///< Headers of the same names that come later on the include path.
  std::string symbol;
  ExportLookup exported;
};

/// `typed` is one of `probes` or of the built-in packs, with or without a prefix, or else a
/// `CName`. Throws `bad_input`, with the nearest names, if it is neither.
Explanation explain(const std::string& typed, const Probes& probes, Engine& engine,
                    Context& context);

}  // namespace kfeat
