#pragma once

#include "engine/probe/probe.hpp"
#include "engine/query/query.hpp"
#include "engine/report/report.hpp"
#include "target/compile/compiler.hpp"
#include "target/toolchain/target.hpp"

namespace kfeat {

/// A probe's compile, in a form that a person can read and repeat.
struct Reproduction {
  std::string snippet;
  std::string command;
  std::string diagnostic;  ///< The compiler's own words, for a no.
};

/// What `explain`, `diff` and the like may ask about one target. No call throws `Pending`.
class Inspector {
 public:
  virtual ~Inspector() = default;

  virtual Target& target() = 0;
  virtual TargetInfo describe_target() = 0;
  /// Answers the probes, which must be in dependency order. Throws `broken` if any of them has no
  /// answer, and a finding if --with-o2ib demands a stack and none works.
  virtual Report run(const Probes& probes) = 0;
  /// The declarations that each query finds in the kernel's and the RDMA stack's headers.
  virtual std::vector<std::vector<Declaration>> declarations(
      const std::vector<DeclarationQuery>& queries) = 0;
  /// Why the query's includes cannot be preprocessed, so that it finds nothing; else empty.
  virtual std::string declaration_error(const DeclarationQuery& query) = 0;
  /// How to repeat the compile behind a result. For a skipped probe there is only the snippet.
  virtual Reproduction reproduce(const Probe& probe, const Result& result) = 0;
  /// The toolchain that the probe is compiled with.
  virtual const Toolchain& toolchain_for(const Probe& probe) = 0;
  /// Queues a compile with the flags of a module's source, on the context's runner.
  virtual void submit(const CompileJob& job, Compiler::Callback done) = 0;
};

}  // namespace kfeat
