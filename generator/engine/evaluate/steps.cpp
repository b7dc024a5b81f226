#include "engine/evaluate/steps.hpp"

#include "engine/evaluate/snippets.hpp"
#include "target/trees/ofed.hpp"

namespace kfeat {
namespace {

using Op = Step::Op;

Step compiled_step(Op op, const Probe& probe) {
  Step step{.op = op,
            .name = probe.subject,
            .if_not = describe_no(probe),
            .check = check_query(probe),
            .gives_number = probe.kind == Kind::value || probe.kind == Kind::arity,
            // Only in a value or a signature can the user have written one.
            .may_call = (probe.kind == Kind::value && contains(probe.subject, "(")) ||
                        contains(probe.signature, "typeof")};
  if (probe.kind == Kind::function_args) step.args = probe.args;
  if (probe.kind == Kind::member_signature) {
    step.bit_field = bit_field_query(probe);
    step.type = probe.signature;
  }
  return step;
}

// The gate asks only for what every version of every stack has.
std::vector<Step> gate_steps(const Probe& probe) {
  std::vector<Step> steps;
  for (const auto& name : core_rdma_headers()) steps.push_back({Op::header, name});
  steps.push_back({Op::exported, "rdma_destroy_id", Step::When::with_symvers});
  for (const char* option : {"CONFIG_INFINIBAND", "CONFIG_INFINIBAND_ADDR_TRANS"})
    steps.push_back({Op::option, option, Step::When::own_stack_without_symvers});
  steps.push_back({.op = Op::check,
                   .if_not = "its headers lack rdma_destroy_id() or the basic types",
                   .check = check_query(probe)});
  return steps;
}

}  // namespace

std::vector<Step> steps_of(const Probe& probe) {
  switch (probe.method()) {
    case Method::header:
      if (probe.header_errors_are_no && !probe.own_includes.empty())
        return {{Op::includes}, {Op::header, probe.subject}};
      return {{Op::header, probe.subject}};
    case Method::check:
      return {compiled_step(Op::check, probe)};
    case Method::function:
      return {compiled_step(Op::function, probe)};
    case Method::program:
      return {
          {.op = Op::program, .if_not = "it does not compile", .program = program_query(probe)}};
    case Method::exported:
      return {{Op::exported, probe.subject}};
    case Method::kconfig:
      return {{Op::option, probe.subject}};
    case Method::gate:
      return gate_steps(probe);
    case Method::combination:
    case Method::modalias:
      break;
  }
  return {};
}

bool needs_symvers(const Probe& probe) {
  return probe.kind == Kind::exported || probe.link;
}

const Strings& damage_phrases() {
  static const Strings phrases = {": No such file or directory", "' file not found",
                                  "error: unterminated",         "error: stray ",
                                  "error: null character",       "error: source file is not valid"};
  return phrases;
}

}  // namespace kfeat
