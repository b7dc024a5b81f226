#pragma once

#include "base/binary/kmod.hpp"
#include "engine/evaluate/evaluator.hpp"
#include "engine/report/report.hpp"
#include "target/toolchain/user_space.hpp"

namespace kfeat {

enum class EngineKind { fast, kbuild };

struct EngineOptions {
  EngineKind kind = EngineKind::fast;
  /// Also find the declarations behind `code` and `exported` probes. That costs a run of the
  /// preprocessor for each list of includes.
  bool thorough = false;
};

/// A probe's compile, in a form that a person can read and repeat.
struct Reproduction {
  std::string snippet;
  std::string command;
  std::string diagnostic;  ///< The compiler's own words, for a no.
};

/// Answers probes on one target, and the further questions of `explain` and `diff`. No public call
/// throws `Pending`.
class Engine {
 public:
  Engine(Target& target, EngineOptions options, Context& context);

  Target& target() { return target_; }
  TargetInfo describe_target();
  /// Answers the probes, which must be in dependency order. Throws `broken` if any of them has no
  /// answer, and a finding if --with-o2ib demands a stack and none works.
  Report run(const Probes& probes);
  /// The declarations that each query finds in the kernel's and the RDMA stack's headers.
  std::vector<std::vector<Declaration>> declarations(const std::vector<DeclarationQuery>& queries);
  /// Why the query's includes cannot be preprocessed, so that it finds nothing; else empty.
  std::string declaration_error(const DeclarationQuery& query);
  /// How to repeat the compile behind a result. For a skipped probe there is only the snippet.
  Reproduction reproduce(const Probe& probe, const Result& result);
  /// The compiler that the probe is asked with. The default is that of a module's source.
  Compiler& compiler_for(const Probe& probe = {}) { return state_for(probe).compiler; }

 private:
  using Answers = std::unordered_map<std::string, Result>;

  /// Everything that exists once for each compile command: the kernel's, and each of user space's.
  struct ToolchainState {
    /// `target` is null for user space.
    ToolchainState(const Toolchain& toolchain, Target* target, EngineKind kind, Context& context);
    Compiler compiler;
    std::unique_ptr<QueryScheduler> queries;
    ProbeEvaluator evaluator;
  };

  ToolchainState& state_of(const Toolchain& toolchain, Target* target);
  ToolchainState& kernel_state() { return state_of(target_.toolchain(), &target_); }
  ToolchainState& state_for(const Probe& probe);
  UserSpace& user_space();
  Result decide(const Probe& probe, const Answers& answers);
  Result ask(const Probe& probe, const Answers& answers);
  void notice_dropped_werror(const Probes& probes);
  Result open_gate(const Probe& probe);
  Result link(const Probe& probe);
  Result find_driver(const Probe& probe);

  Target& target_;
  Context& context_;
  EngineOptions options_;
  std::optional<UserSpace> user_space_;
  /// The toolchains for probes with `cflags` or `werror`, by the one that each is made from.
  std::map<std::tuple<const Toolchain*, Strings, bool, bool>, Toolchain> varied_;
  std::map<const Toolchain*, ToolchainState> states_;
  /// The probes with `sees`, with those answers filled in.
  std::map<std::string, Probe> as_asked_;
  std::vector<QueryScheduler*> schedulers_;
  std::optional<ModuleIndex> modules_;
  std::optional<bool> gate_open_;
};

}  // namespace kfeat
