#pragma once

#include "engine/evaluate/steps.hpp"
#include "engine/query/scheduler.hpp"
#include "target/toolchain/target.hpp"

namespace kfeat {

/// A probe cannot be asked because of its own includes, although the toolchain may be sound.
struct BrokenProbe : Error {
  BrokenProbe(const Error& error, std::string its_cause, Strings its_includes, bool header_error)
      : Error(error),
        cause(std::move(its_cause)),
        includes(std::move(its_includes)),
        is_header_error(header_error) {}
  std::string cause;  ///< In one line.
  Strings includes;
  bool is_header_error;  ///< A header does not compile, and `header-errors` could make that a no.
};

/// A probe names something that exists only in another letter case. The engine adds its place.
struct MisspeltName : Error {
  explicit MisspeltName(const Error& error) : Error(error) {}
};

/// Reasons from the results of queries to the answer of a probe whose requirements are met. Both
/// engines share it. Every call may throw `Pending`, and throws `broken` if no answer can be had.
class ProbeEvaluator {
 public:
  /// `target` is null for user space, where there is no kernel and no RDMA stack.
  ProbeEvaluator(Target* target, QueryScheduler& queries, const Compiler& compiler)
      : target_(target), queries_(queries), compiler_(compiler) {}

  /// The answer of a probe that cannot be asked, or one of whose own includes is absent. If there
  /// is none, `answer` gives it.
  std::optional<Result> answer_from_includes(const Probe& probe);
  Result answer(const Probe& probe);
  /// Throws `broken` unless the includes compile without a snippet. No "no" is believed before
  /// that.
  void prove_includes(const Probe& probe, const Strings& includes);
  /// Throws `broken` unless this toolchain can say both yes and no.
  void check_canaries();

 private:
  Result take_step(const Probe& probe, const Step& step);
  Result check(const Probe& probe, const Step& step);
  Result function(const Probe& probe, const Step& step);
  Result program(const Probe& probe, const Step& step);
  /// Whether a module finds this header, in the RDMA stack that is in use.
  Result header(const std::string& name);
  /// Whether the module that the probe stands for may link to all of these symbols.
  Result exported(const Strings& symbols, const Probe& probe);

  /// The text of a snippet's error, once its includes are proved. Throws `broken` if the error lay
  /// in those includes, since they then failed for a passing reason.
  static const std::string& snippet_error(const CompileError& error);
  bool hides(const std::string& header) const;
  void report_kernel_headers(const Strings& includes);
  Result macro_arguments(const Probe& probe, const Step& step, const MacroQuery::Result& found);
  std::optional<CompileError> silenced_error(const ProgramQuery& query);
  void prove_debug_info();

  Target* target_;
  QueryScheduler& queries_;
  const Compiler& compiler_;
  std::set<Strings> present_;  ///< The lists of includes whose headers are all there.
  std::set<Strings> proved_;   ///< The lists that have been seen to compile.
};

}  // namespace kfeat
