#pragma once

#include "base/binary/kmod.hpp"
#include "engine/evaluate/evaluator.hpp"
#include "engine/evaluate/inspector.hpp"
#include "target/toolchain/user_space.hpp"

namespace kfeat {

enum class EngineKind { fast, kbuild };

struct EngineOptions {
  EngineKind kind = EngineKind::fast;
  /// Also find the declarations behind `code` and `exported` probes. That costs a run of the
  /// preprocessor for each list of includes.
  bool thorough = false;
};

/// Answers probes on one target, each once its requirements are met.
class Engine : public Inspector {
 public:
  Engine(Target& target, EngineOptions options, Context& context);

  Target& target() override { return target_; }
  TargetInfo describe_target() override;
  Report run(const Probes& probes) override;
  std::vector<std::vector<Declaration>> declarations(
      const std::vector<DeclarationQuery>& queries) override;
  std::string declaration_error(const DeclarationQuery& query) override;
  Reproduction reproduce(const Probe& probe, const Result& result) override;
  const Toolchain& toolchain_for(const Probe& probe) override;
  void submit(const CompileJob& job, Compiler::Callback done) override;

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
  ToolchainState& vary(ToolchainState& base, const Question& keys, Target* target);
  ToolchainState& kernel_state() { return state_of(target_.toolchain(), &target_); }
  ToolchainState& state_for(const Probe& probe);
  UserSpace& user_space();
  void settle_and_save(const std::function<void()>& step);
  Result decide(const Probe& probe, const Answers& answers);
  Result ask(const Probe& probe, const Answers& answers);
  void notice_dropped_werror(const Probes& probes);
  Result ask_toolchain(const Probe& probe, const std::function<Result(ProbeEvaluator&)>& ask);
  Result link(const Probe& probe);
  Result find_driver(const Probe& probe);

  Target& target_;
  Context& context_;
  EngineOptions options_;
  std::optional<UserSpace> user_space_;
  /// The toolchains for probes with `cflags` or `werror`, by the one that each is made from.
  std::map<std::tuple<const Toolchain*, Strings, bool, bool>, Toolchain> varied_;
  std::map<const Toolchain*, ToolchainState> states_;
  std::map<std::string, Probe>
      as_asked_;  ///< The probes with `sees`, with those answers filled in.
  std::vector<QueryScheduler*> schedulers_;
  std::optional<ModuleIndex> modules_;
  std::optional<bool> gate_open_;
};

}  // namespace kfeat
