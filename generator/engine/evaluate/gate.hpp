#pragma once

#include "engine/evaluate/evaluator.hpp"

// The o2ib gate is the probe that says whether the chosen RDMA stack can be built against. It asks
// only for what every version of every stack has.
namespace kfeat {

/// The gate's name in the built-in packs.
constexpr const char* kGateName = "HAVE_O2IB";
constexpr const char* kGateStatements =
    "(void)(sizeof(struct rdma_cm_id) + sizeof(struct ib_cm_id) + sizeof(struct ib_device));\n"
    "rdma_destroy_id((struct rdma_cm_id *)0);";

/// Whether the gate is tried even if no probe asks for it. That holds for a stack that the user
/// demanded, and for an OFED, whose headers go before the kernel's in every compile.
bool gate_is_always_tried(const Stack& stack);
/// Whether the probe waits for nothing but the gate.
bool requires_only_gate(const Probe& probe);
/// Answers the gate. A no is a notice for `--with-o2ib=auto`, a finding where the user demanded a
/// stack, and `broken` for an OFED. May throw `Pending`.
Result decide_gate(const Probe& probe, ProbeEvaluator& evaluator, Target& target, Console& console);

}  // namespace kfeat
