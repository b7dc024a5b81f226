#include "engine/engine.hpp"

#include "engine/declarations.hpp"
#include "engine/snippets.hpp"
#include "engine/user_link.hpp"
#include "support/error.hpp"

namespace kfeat {
namespace {

// The condition's own answer, in which the negation of "skipped" is "skipped".
Answer evaluate(const Condition& condition, const Answers& answers) {
  const auto found = answers.find(condition.name);
  if (found == answers.end()) throw Pending();
  const Answer answer = found->second.answer;
  if (answer == Answer::skipped || !condition.negated) return answer;
  return answer == Answer::yes ? Answer::no : Answer::yes;
}

std::string state_of(const Condition& condition, const Answers& answers) {
  return fmt::format("{} is {}", condition.name, answer_name(answers.at(condition.name).answer));
}

Result combine(const Probe& probe, const Answers& answers) {
  const Answer decisive = probe.kind == Kind::all ? Answer::no : Answer::yes;
  std::map<Answer, Strings> states;
  for (const auto& operand : probe.operands) {
    const Answer answer = evaluate(operand, answers);
    states[answer].push_back(state_of(operand, answers));
  }
  const Answer answer = states.contains(decisive)          ? decisive
                        : states.contains(Answer::skipped) ? Answer::skipped
                                                           : states.begin()->first;
  return {.answer = answer, .reason = answer == Answer::yes ? "" : join(states[answer], ", ")};
}

}  // namespace

Engine::Bench::Bench(const Toolchain& toolchain, bool user, Engine& engine)
    : compiler(toolchain,
               !user && engine.kind_ == EngineKind::kbuild ? &engine.target_.kbuild() : nullptr,
               engine.shop_),
      facts(compiler, engine.kind_ == EngineKind::fast, engine.shop_),
      judge(engine.target_, user, facts, engine.shop_.console) {}

Engine::Engine(Target& target, EngineKind kind, Workshop& shop)
    : target_(target), shop_(shop), kind_(kind) {
  if (target.has_kernel()) kernel_bench();
}

Engine::Bench& Engine::kernel_bench() {
  return benches_.try_emplace(&target_.toolchain(), target_.toolchain(), false, *this)
      .first->second;
}

UserSpace& Engine::user_space() {
  return user_space_
             ? *user_space_
             : user_space_.emplace(target_.options().make, target_.options().sysroot, shop_);
}

Engine::Bench& Engine::bench_for(const Probe& probe) {
  if (!probe.user) return kernel_bench();
  Strings cflags = user_space().flags_of(probe.user->pkg_config).cflags;
  append(cflags, probe.user->cflags);
  const Toolchain& toolchain = user_space().toolchain(cflags);
  return benches_.try_emplace(&toolchain, toolchain, true, *this).first->second;
}

void Engine::save() {
  for (auto& entry : benches_) entry.second.facts.save();
}

void Engine::settle(const std::function<void()>& step) {
  while (true) {
    try {
      return step();
    } catch (const Pending&) {
      for (auto& entry : benches_) entry.second.facts.plan_round();
      shop_.runner.wait();
    }
  }
}

Result Engine::decide(const Probe& probe, const Answers& answers) {
  const auto waiting = [&](const Condition& c) { return !answers.contains(c.name); };
  // While the gate compiles, another core can preprocess the headers of what waits for it alone.
  if (!gate_open_ && is_declarative(probe.kind) && !probe.user &&
      probe.requirements == std::vector<Condition>{{"HAVE_O2IB"}} &&
      waiting(probe.requirements[0]) && probe.own_includes.empty()) {
    facts().expect(includes_of(probe));
  }
  for (const auto& requirement : probe.requirements) {
    if (evaluate(requirement, answers) == Answer::yes) continue;
    return {.reason = fmt::format("it requires {}, and {}", requirement.spelling(),
                                  state_of(requirement, answers))};
  }
  if (probe.kind == Kind::all || probe.kind == Kind::any) return combine(probe, answers);
  if (probe.kind == Kind::gate) return decide_gate(probe);
  if (probe.kind == Kind::modalias) return find_driver(probe);
  const std::string missing =
      probe.user ? user_space().flags_of(probe.user->pkg_config).missing : "";
  if (missing.empty()) return ask_compiler(probe);
  const std::string& package = probe.user->package;
  return {.reason = fmt::format("pkg-config does not find {}; install {}", missing,
                                package.empty() ? "its development package" : package)};
}

Result Engine::ask_compiler(const Probe& probe) {
  Bench& bench = bench_for(probe);
  if (auto result = bench.judge.answer_from_includes(probe)) return std::move(*result);
  const std::vector<Query> queries = declaration_queries(probe, thorough);
  std::vector<const Fact*> declared;
  declared.reserve(queries.size());
  for (const auto& query : queries) declared.push_back(bench.facts.want(query));
  Result result = bench.judge.answer(probe);
  if (probe.user && probe.link && result.answer == Answer::yes) result = link(probe);
  for (const Fact* fact : declared) {
    if (fact == nullptr) throw Pending();
    append(result.declarations, declarations_of(*fact, target_.stack()));
  }
  for (auto& declaration : result.declarations) {
    if (probe.user) declaration.origin = "system";
  }
  return result;
}

Result Engine::link(const Probe& probe) {
  const auto [entry, added] = links_.try_emplace(probe.name);
  std::optional<Result>& result = entry->second;
  if (added) {
    Strings libs = probe.user->libs;
    append(libs, user_space().flags_of(probe.user->pkg_config).libs);
    submit_link(main_query(probe), bench_for(probe).compiler.toolchain(),
                user_space().link_flags(libs), shop_,
                [&result, package = probe.user->package](Result linked) {
                  if (linked.answer == Answer::skipped && !package.empty())
                    linked.reason += "; install " + package;
                  result = std::move(linked);
                });
  }
  if (!result) throw Pending();
  return *result;
}

Result Engine::find_driver(const Probe& probe) {
  const std::string& root = target_.options().modules_root;
  if (!modules_)
    modules_.emplace(root.empty() ? system_root() : user_path(root), target_.kernel().release);
  Result result{.answer = Answer::yes};
  for (const auto& entry : modules_->lookup(probe.subject)) append_new(result.modules, entry.first);
  if (!result.modules.empty()) return result;
  return {.answer = Answer::no, .reason = "no module of the target has this alias"};
}

std::vector<Declaration> Engine::declarations(const Query& query) {
  return declarations_of(facts().need(query), target_.stack());
}

Result Engine::decide_gate(const Probe& probe) {
  Result result = kernel_bench().judge.answer(probe);
  const Stack& stack = target_.stack();
  gate_open_ = result.answer == Answer::yes;
  if (*gate_open_ || stack.off) return result;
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
      fmt::format("{} (the kernel's own): {}", target_.kernel().objects.string(), cause));
  if (stack.demanded) {
    throw finding("--with-o2ib asks for an RDMA stack, and none works for {}\n{}",
                  target_.kernel().release, join(tried, "\n"));
  }
  shop_.console.notice(
      fmt::format("no RDMA stack works, so {} is no and what requires it is skipped\n{}",
                  probe.name, tried.back()));
  return result;
}

Report Engine::run(const Probes& probes) {
  // A stack that the user demanded, or that is put before the kernel's headers, is tried even if
  // no probe asks about it.
  const Probe gate{{.kind = Kind::gate}, "the o2ib gate", "", "--with-o2ib"};
  const bool try_gate = target_.stack().demanded || target_.stack().ofed;
  Answers answers;
  settle([&] {
    bool pending = false;
    const auto attempt = [&](const auto& step) {
      try {
        step();
      } catch (const Pending&) {
        pending = true;
      }
    };
    if (target_.has_kernel()) attempt([&] { kernel_bench().judge.check_canaries(); });
    if (try_gate && !gate_open_) attempt([&] { decide_gate(gate); });
    for (const auto& probe : probes) {
      if (!answers.contains(probe.name))
        attempt([&] { answers.emplace(probe.name, decide(probe, answers)); });
    }
    // A user-space toolchain is known only once a probe has needed it.
    for (auto& entry : benches_) attempt([&] { entry.second.judge.check_canaries(); });
    if (!pending) return;
    shop_.console.progress(
        fmt::format("probing {}: {} of {} answered",
                    target_.has_kernel() ? target_.kernel().release : "user space", answers.size(),
                    probes.size()));
    throw Pending();
  });
  save();

  Report report{describe_target()};
  report.results.reserve(probes.size());
  for (const auto& probe : probes) {
    Result& result = report.results.emplace_back(std::move(answers.at(probe.name)));
    result.name = probe.name;
    result.doc = probe.doc;
    result.question = describe(probe);
    result.fallback = probe.fallback;
    result.required = probe.required;
  }
  return report;
}

TargetInfo Engine::describe_target() {
  const std::string user_compiler = user_space_ ? user_space_->banner() : "";
  if (!target_.has_kernel())
    return {.make = target_.options().make, .user_compiler = user_compiler};
  const Kernel& kernel = target_.kernel();
  const Toolchain& toolchain = target_.toolchain();
  TargetInfo info{kernel.release, kernel.arch(),    toolchain.source_tree,
                  kernel.objects, toolchain.banner, target_.kbuild().variables()};
  info.user_compiler = user_compiler;
  info.release_header = is_file(kernel.objects / "include/generated/utsrelease.h")
                            ? "generated/utsrelease.h"
                            : "linux/utsrelease.h";
  const std::string module_h =
      try_read(toolchain.source_tree / "include/linux/module.h").value_or("");
  info.quoted_namespaces = contains(module_h, "MODULE_INFO(import_ns, ns)");
  if (const auto& ofed = target_.stack().ofed) {
    info.stack = "external";
    info.stack_path = ofed->path;
    info.stack_version = ofed->version;
    info.include_flags = ofed->include_flags();
    info.compat_flags = ofed->compat_flags();
    if (is_file(ofed->symvers())) info.symvers = ofed->symvers();
  } else if (!target_.stack().off && gate_open_.value_or(kernel.enabled("CONFIG_INFINIBAND"))) {
    info.stack = "kernel";
    info.stack_path = toolchain.source_tree;
  }
  return info;
}

}  // namespace kfeat
