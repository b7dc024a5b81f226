#pragma once

#include "engine/judge.hpp"

namespace kfeat {

enum class EngineKind { fast, kbuild };

/// Answers probes on one target.
class Engine {
 public:
  Engine(Target& target, EngineKind kind, Workshop& shop);

  /// `probes` must be in dependency order. Throws `broken` if any of them has no answer, and a
  /// finding if --with-o2ib demands a stack and none works.
  Report run(const Probes& probes);
  Facts& facts() { return facts_; }
  /// Calls `step` until it no longer throws `Pending`.
  void settle(const std::function<void()>& step);

  /// The result of a declaration query; throws `Pending` like any fact.
  std::vector<Declaration> declarations(const Query& query);
  TargetInfo describe_target();

  /// Also find the declarations behind `code` and `exported` probes, at a preprocessor run for each
  /// list of includes.
  bool thorough = false;

 private:
  using Answers = std::map<std::string, Result>;

  Result decide(const Probe& probe, const Answers& answers);
  Result decide_gate(const Probe& probe);

  Target& target_;
  Workshop& shop_;
  Compiler compiler_;
  Facts facts_;
  Judge judge_;
  std::optional<bool> gate_open_;
};

}  // namespace kfeat
