#pragma once

#include "engine/judge.hpp"
#include "module/kmod.hpp"
#include "target/user_space.hpp"

namespace kfeat {

enum class EngineKind { fast, kbuild };

using Answers = std::unordered_map<std::string, Result>;

/// Answers probes on one target.
class Engine {
 public:
  Engine(Target& target, EngineKind kind, Workshop& shop);

  /// `probes` must be in dependency order. Throws `broken` if any of them has no answer, and a
  /// finding if --with-o2ib demands a stack and none works.
  Report run(const Probes& probes);
  /// The kernel's facts.
  Facts& facts() { return kernel_bench().facts; }
  /// Those of the toolchain that this probe is compiled with.
  Facts& facts(const Probe& probe) { return bench_for(probe).facts; }
  /// Puts all facts in the cache.
  void save();
  /// Calls `step` until it no longer throws `Pending`.
  void settle(const std::function<void()>& step);

  /// The result of a declaration query; throws `Pending` like any fact.
  std::vector<Declaration> declarations(const Query& query);
  TargetInfo describe_target();

  /// Also find the declarations behind `code` and `exported` probes, at a preprocessor run for each
  /// list of includes.
  bool thorough = false;

 private:
  /// One toolchain, and what is known of it.
  struct Bench {
    Bench(const Toolchain& toolchain, bool user, Engine& engine);
    Compiler compiler;
    Facts facts;
    Judge judge;
  };

  Bench& kernel_bench();
  Bench& bench_for(const Probe& probe);
  UserSpace& user_space();
  Result ask_compiler(const Probe& probe);
  Result link(const Probe& probe);
  Result find_driver(const Probe& probe);
  Result decide(const Probe& probe, const Answers& answers);
  Result decide_gate(const Probe& probe);

  Target& target_;
  Workshop& shop_;
  EngineKind kind_;
  std::optional<UserSpace> user_space_;
  std::map<const Toolchain*, Bench> benches_;
  /// By probe. The libraries that a link read are not known, so these are never cached.
  std::map<std::string, std::optional<Result>> links_;
  std::optional<ModuleIndex> modules_;
  std::optional<bool> gate_open_;
};

}  // namespace kfeat
