#include "export/plan.hpp"

#include "base/process/shell.hpp"
#include "engine/evaluate/snippets.hpp"
#include "engine/evaluate/steps.hpp"
#include "export/plan_text.hpp"
#include "target/compile/precompiler.hpp"
#include "target/toolchain/flags.hpp"
#include "target/toolchain/warnings.hpp"

namespace kfeat {
namespace {

// The probe with a mark wherever the engine would put an answer that it sees.
Probe with_seen_marks(const Probe& probe) {
  if (probe.method() != Method::check || probe.kind == Kind::constant) return probe;
  Probe marked = probe;
  for (size_t i = 0; i < probe.sees.size(); ++i) {
    const Result seen{.name = probe.sees[i], .value = fmt::format("@0_{}_", i)};
    marked = with_seen_answers(std::move(marked), {&seen});
  }
  for (size_t i = 0; i < probe.sees.size(); ++i) {
    const std::string literal = Result::yes(fmt::format("@0_{}_", i)).literal();
    for (std::string* text : {&marked.subject, &marked.signature})
      *text = replace_all(*text, literal, fmt::format("{}{}@", kSeenMark, probe.sees[i]));
  }
  return marked;
}

class Planner {
 public:
  explicit Planner(const CarriedPacks& packs) : packs_(packs) { number_of(Toolchain(), false); }

  void add(const Probe& probe, bool is_unasked_gate) {
    // The gate is asked with the kernel's own flags, whatever its pack says.
    const bool is_gate = probe.kind == Kind::gate;
    const Toolchain toolchain = is_gate ? Toolchain()
                                        : Toolchain{.pack_flags = probe.cflags,
                                                    .werror = probe.werror,
                                                    .adds_werror = probe.adds_werror};
    const std::string number = number_of(toolchain, probe.own_stack);
    const ProgramQuery head = probe.method() == Method::program
                                  ? program_query(probe)
                                  : ProgramQuery{.includes = includes_of(probe)};
    const auto cut = head.defines.empty()
                         ? head.includes.end()
                         : head.includes.begin() + static_cast<long>(head.defines_at);
    const Strings first(head.includes.begin(), cut);
    const Strings named = headers_named_by(probe);
    const auto rdma_header = std::ranges::find_if(named, is_rdma_header);
    const bool sees_macros = probe.method() == Method::program || probe.kind == Kind::constant;
    PlanLine line("probe");
    line.add("id", probe.name)
        .add("toolchain", number)
        .list("first", first)
        .add("defines", head.defines)
        .list("later", {cut, head.includes.end()})
        .list("file_includes", probe.file_includes)
        .list("requires", spellings(probe.requirements))
        .list("sees", probe.sees)
        .flag("sees_macros", sees_macros && !probe.sees.empty())
        .list("operands", spellings(probe.operands))
        .add("decisive", probe.kind == Kind::all   ? "no"
                         : probe.kind == Kind::any ? "yes"
                                                   : "")
        .add("rdma_header", rdma_header == named.end() ? "" : *rdma_header)
        .flag("needs_symvers", needs_symvers(probe))
        .flag("header_errors_are_no", probe.header_errors_are_no && !is_gate)
        .flag("not_gpl", !probe.gpl)
        .flag("limits_namespaces", probe.namespaces.has_value())
        .list("namespaces", probe.namespaces.value_or(Strings()))
        .flag("negated", probe.negated)
        .flag("gate", is_gate)
        .flag("unasked", is_unasked_gate);
    probes_.push_back(line.text);
    for (Step& step : steps_of(with_seen_marks(probe))) {
      step.if_not = step.op == Step::Op::check && !is_gate ? describe_no(probe) : step.if_not;
      probes_.push_back(step_line(step, toolchain, users_[number][first]).text);
    }
  }

  Strings lines() const {
    Strings all = fixed_plan_lines();
    append(all, tables_);
    for (const auto& [number, by_includes] : users_) {
      std::vector<HeaderUser> users;
      for (const auto& [includes, load] : by_includes) {
        // A shared file is usually parsed three times: with its failures, without, and for callees.
        users.push_back({includes, load.alone + std::min(load.shared, 3.0)});
      }
      for (const auto& includes : plan_headers(users, {}, Precompiler::kMostHeaders)) {
        // gcc allows -g only after a header that was made with it.
        const bool debug_info = std::ranges::any_of(by_includes, [&](const auto& entry) {
          return entry.second.needs_dwarf &&
                 std::ranges::mismatch(includes, entry.first).in1 == includes.end();
        });
        all.push_back(PlanLine("header")
                          .add("toolchain", number)
                          .list("includes", includes)
                          .flag("debug_info", debug_info)
                          .text);
      }
    }
    append(all, probes_);
    return all;
  }

 private:
  // How many queries follow one list of includes.
  struct Load {
    double alone = 0;
    double shared = 0;
    bool needs_dwarf = false;
  };

  // Equal lines stand once, and others refer to them by their id.
  std::string id_of(PlanLine line) {
    const auto [known, added] = ids_.try_emplace(line.text, std::to_string(ids_.size()));
    if (added) tables_.push_back(line.add("id", known->second).text);
    return known->second;
  }

  std::string number_of(const Toolchain& toolchain, bool own_stack) {
    return id_of(
        PlanLine("toolchain")
            .flag("own_stack", own_stack)
            .flag("werror", toolchain.werror)
            .flag("lenient", !toolchain.werror &&
                                 std::ranges::none_of(toolchain.pack_flags, promotes_warnings))
            .add("cflags", shell_join(added_flags(toolchain)))
            .add("unforced_cflags", shell_join(without_forced_includes(added_flags(toolchain)))));
  }

  PlanLine step_line(const Step& step, const Toolchain& toolchain, Load& load) {
    using Op = Step::Op;
    constexpr std::array kOps = {"header",  "includes", "check", "function",
                                 "program", "exported", "option"};
    constexpr std::array kWhens = {"", "with_symvers", "own_stack_without_symvers"};
    PlanLine line("step");
    line.add("op", kOps.at(static_cast<size_t>(step.op)))
        .add("when", kWhens.at(static_cast<size_t>(step.when)))
        .add("name", step.op == Op::check ? "" : step.name)
        .add("if_not", step.if_not)
        .flag("gives_number", step.gives_number)
        .flag("may_call", step.may_call);
    if (step.op != Op::check && step.op != Op::function && step.op != Op::program) return line;
    PlanLine query =
        step.op == Op::program ? query_line(step.program, toolchain) : query_line(step.check);
    if (!step.program.folder.empty())
      query.add("folder", packs_.folders.at(step.program.folder).native());
    (contains(query.text, "\tbody=") ? load.shared : load.alone) += 1;
    load.needs_dwarf = load.needs_dwarf || step.check.needs_dwarf();
    line.add("query", id_of(query));
    if (step.args) {
      line.add("args", std::to_string(*step.args))
          .add("expansion", id_of(query_line(ExpansionQuery{{}, step.name, *step.args})));
    }
    if (step.bit_field) {
      line.add("bit_field", id_of(query_line(*step.bit_field)))
          .add("same_type", id_of(query_line(same_type_query({}, kSubjectMark, step.type))));
    }
    return line;
  }

  const CarriedPacks& packs_;
  std::map<std::string, std::string> ids_;
  Strings tables_;
  Strings probes_;
  std::map<std::string, std::map<Strings, Load>> users_;  // By toolchain and includes.
};

}  // namespace

Strings script_plan(const Probes& probes, const CarriedPacks& packs) {
  Planner planner(packs);
  // An OFED, and a stack that the user demands, is tried even if no probe asks. No probe has this
  // name.
  if (std::ranges::none_of(probes, [](const Probe& probe) {
        return probe.kind == Kind::gate && probe.depends_on().empty();
      }))
    planner.add({{.kind = Kind::gate}, "the-o2ib-gate"}, true);
  for (const auto& probe : probes) planner.add(probe, false);
  return planner.lines();
}

}  // namespace kfeat
