#pragma once

#include "engine/facts.hpp"
#include "probe/probe.hpp"
#include "report/report.hpp"
#include "target/target.hpp"

namespace kfeat {

/// Reasons from facts to the answer of one probe whose requirements are met. Both engines share
/// it. Its calls throw `Pending` for a fact not yet known, and `broken` where no answer can be had.
class Judge {
 public:
  /// The judge of `user` space knows nothing of the target's kernel and RDMA stack.
  Judge(Target& target, bool user, Facts& facts, Console& console)
      : target_(target), user_(user), facts_(facts), console_(console) {}

  /// The answer where the probe cannot be asked, or one of its own includes is absent.
  std::optional<Result> answer_from_includes(const Probe& probe);
  /// Otherwise, the answer and what goes with it. Not for `all` and `any`.
  Result answer(const Probe& probe);
  /// Proves that this toolchain can say both yes and no.
  void check_canaries();

 private:
  bool hides(const std::string& header) const { return !user_ && target_.hides_header(header); }
  std::string absence_of(const std::string& header);
  void prove_includes(const Probe& probe, const Strings& includes);
  void report_kernel_headers(const Strings& includes);
  Result declaration(const Probe& probe);
  Result function(const Probe& probe);
  Result macro_arguments(const Probe& probe, const Fact& macro);
  Result program(const Probe& probe);
  Result linkable(const Strings& symbols, bool gpl);
  Result gate(const Probe& probe);

  Target& target_;
  bool user_;
  Facts& facts_;
  Console& console_;
  std::set<Strings> present_;  ///< lists of includes that are all there
  std::set<Strings> proved_;   ///< and those that compile
};

}  // namespace kfeat
