#include "engine/evaluate/gate.hpp"

namespace kfeat {

bool gate_is_always_tried(const Stack& stack) {
  return stack.demanded || stack.ofed;
}

bool requires_only_gate(const Probe& probe) {
  return probe.requirements.size() == 1 && probe.requirements[0] == Condition{kGateName};
}

Result decide_gate(const Probe& probe, ProbeEvaluator& evaluator, Target& target,
                   Console& console) {
  const Stack& stack = target.stack();
  if (stack.off) return Result::no("--with-o2ib=no was given");
  Result result = evaluator.answer(probe);
  if (result.answer == Answer::yes) return result;
  const std::string cause =
      result.reason + (result.diagnostic.empty() ? "" : "\n" + result.diagnostic);
  if (stack.ofed) {
    throw broken(
        "the OFED in {} cannot be built against: {}\nfix: rebuild or reinstall it, or pass "
        "--with-o2ib=kernel",
        stack.ofed->path.string(), cause);
  }
  Strings tried = stack.passed_over;
  tried.push_back(
      fmt::format("{} (the kernel's own): {}", target.kernel().objects.string(), cause));
  if (stack.demanded) {
    throw finding("--with-o2ib asks for an RDMA stack, and none works for {}\n{}",
                  target.kernel().release, join(tried, "\n"));
  }
  console.notice(fmt::format("no RDMA stack works, so {} is no and what requires it is skipped\n{}",
                             probe.name, tried.back()));
  return result;
}

}  // namespace kfeat
