#include "engine/evaluate/gate.hpp"

#include "engine/evaluate/snippets.hpp"

namespace kfeat {
namespace {

Result try_stack(const Probe& probe, ProbeEvaluator& evaluator, QueryScheduler& queries,
                 Target& target) {
  for (const auto& name : core_rdma_headers()) queries.want(HeaderQuery{name});
  for (const auto& name : core_rdma_headers()) {
    if (Result found = evaluator.header(name); found.answer == Answer::no) return found;
  }
  if (target.uses_symvers()) {
    if (Result found = evaluator.exported({"rdma_destroy_id"}, true); found.answer == Answer::no)
      return found;
  } else if (!target.stack().ofed) {
    for (const std::string option : {"CONFIG_INFINIBAND", "CONFIG_INFINIBAND_ADDR_TRANS"}) {
      if (!target.kernel().enabled(option)) return Result::no(option + " is not set");
    }
  }
  const CheckQuery query = check_query(probe);
  const auto& error = queries.need(query).error;
  if (!error) return Result::yes();
  evaluator.prove_includes(probe, query.includes);
  return Result::no("its headers lack rdma_destroy_id() or the basic types",
                    ProbeEvaluator::snippet_error(*error));
}

}  // namespace

bool gate_is_always_tried(const Stack& stack) {
  return stack.demanded || stack.ofed;
}

bool requires_only_gate(const Probe& probe) {
  return probe.requirements.size() == 1 && probe.requirements[0] == Condition{kGateName};
}

Result decide_gate(const Probe& probe, ProbeEvaluator& evaluator, QueryScheduler& queries,
                   Target& target, Console& console) {
  const Stack& stack = target.stack();
  if (stack.off) return Result::no("--with-o2ib=no was given");
  Result result = try_stack(probe, evaluator, queries, target);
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
