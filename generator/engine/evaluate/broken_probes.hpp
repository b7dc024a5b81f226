#pragma once

#include <map>

#include "engine/evaluate/evaluator.hpp"

namespace kfeat {

/// Gathers the probes that cannot be asked, so that one run can name them all.
class BrokenProbes {
 public:
  explicit BrokenProbes(Console& console) : console_(console) {}

  void add(const Probe& probe, const BrokenProbe& error);
  /// Whether the probe is broken, or waits for one that is. Call it in dependency order.
  bool passes_over(const Probe& probe);
  /// Names those found since the last call, while the other probes are still being answered.
  void announce();
  /// Throws one `BrokenProbe` for all of them, if there is any.
  void throw_if_any() const;

 private:
  Console& console_;
  std::optional<BrokenProbe> first_;
  std::set<std::string> unanswered_;
  std::map<std::string, Strings> by_cause_;  ///< Each probe as "NAME (place)".
  Strings unannounced_;
  size_t count_ = 0;
};

}  // namespace kfeat
