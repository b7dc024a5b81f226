#include "engine/engine.hpp"

#include "ctext/includes.hpp"
#include "engine/gate.hpp"
#include "engine/snippets.hpp"
#include "query/declarations.hpp"
#include "query/reference_scheduler.hpp"
#include "query/sharing_scheduler.hpp"
#include "query/source.hpp"

namespace kfeat {
namespace {

using Answers = std::unordered_map<std::string, Result>;

// The condition's own answer, in which the negation of "skipped" is "skipped".
Answer evaluate(const Condition& condition, const Answers& answers) {
  const auto found = answers.find(condition.name);
  if (found == answers.end()) throw Pending();
  const Answer answer = found->second.answer;
  if (answer == Answer::skipped || !condition.negated) return answer;
  return answer == Answer::yes ? Answer::no : Answer::yes;
}

std::string describe_state(const Condition& condition, const Answers& answers) {
  return fmt::format("{} is {}", condition.name, answer_name(answers.at(condition.name).answer));
}

Result combine(const Probe& probe, const Answers& answers) {
  const Answer decisive = probe.kind == Kind::all ? Answer::no : Answer::yes;
  std::map<Answer, Strings> states;
  for (const auto& operand : probe.operands) {
    const Answer answer = evaluate(operand, answers);
    states[answer].push_back(describe_state(operand, answers));
  }
  const Answer answer = states.contains(decisive)          ? decisive
                        : states.contains(Answer::skipped) ? Answer::skipped
                                                           : states.begin()->first;
  return {.answer = answer, .reason = answer == Answer::yes ? "" : join(states[answer], ", ")};
}

Result look_up_option(const std::string& option, const Kernel& kernel) {
  if (kernel.enabled(option)) return Result::yes();
  // A few options do have small letters, such as CONFIG_MT76x0U.
  if (std::ranges::any_of(option, [](char c) { return c >= 'a'; })) {
    for (const auto& other : kernel.config.options()) {
      if (other != option && lower_case(other) == lower_case(option))
        throw MisspeltName(bad_input("there is no option {}; did you mean {}?", option, other));
    }
  }
  return Result::no(option + " is neither y nor m");
}

}  // namespace

Engine::ToolchainState::ToolchainState(const Toolchain& toolchain, Target* target, EngineKind kind,
                                       Context& context)
    : compiler(toolchain,
               target != nullptr && kind == EngineKind::kbuild ? &target->kbuild() : nullptr,
               context),
      queries(kind == EngineKind::fast
                  ? std::unique_ptr<QueryScheduler>(std::make_unique<SharingScheduler>(compiler))
                  : std::make_unique<ReferenceScheduler>(compiler)),
      evaluator(target, *queries, compiler) {}

Engine::Engine(Target& target, EngineOptions options, Context& context)
    : target_(target), context_(context), options_(options) {
  if (target.has_kernel()) kernel_state();
}

Engine::ToolchainState& Engine::state_of(const Toolchain& toolchain, Target* target) {
  const auto [entry, added] =
      states_.try_emplace(&toolchain, toolchain, target, options_.kind, context_);
  if (added) schedulers_.push_back(entry->second.queries.get());
  return entry->second;
}

Engine::ToolchainState& Engine::state_for(const Probe& probe) {
  if (!probe.user) return kernel_state();
  Strings cflags = user_space().flags_of(probe.user->pkg_config).cflags;
  append(cflags, probe.user->cflags);
  return state_of(user_space().toolchain(cflags), nullptr);
}

UserSpace& Engine::user_space() {
  if (!user_space_)
    user_space_.emplace(target_.options().make, target_.options().sysroot, context_);
  return *user_space_;
}

void Engine::settle_and_save(const std::function<void()>& step) {
  settle(step, schedulers_, context_.runner);
  for (auto* scheduler : schedulers_) scheduler->save();
}

Result Engine::decide(const Probe& probe, const Answers& answers) {
  const Method method = probe.method();
  // While the gate compiles, another core can preprocess the headers of what waits for it alone.
  if (!gate_open_ && (method == Method::check || method == Method::function) && !probe.user &&
      requires_only_gate(probe) && !answers.contains(kGateName) && probe.own_includes.empty()) {
    kernel_state().queries->expect(includes_of(probe));
  }
  for (const auto& requirement : probe.requirements) {
    if (evaluate(requirement, answers) == Answer::yes) continue;
    return Result::skipped(fmt::format("it requires {}, and {}", requirement.spelling(),
                                       describe_state(requirement, answers)));
  }
  switch (method) {
    case Method::header:
      return ask_toolchain(probe, [&](auto& evaluator) { return evaluator.header(probe.subject); });
    case Method::check:
      return ask_toolchain(probe, [&](auto& evaluator) { return evaluator.check(probe); });
    case Method::function:
      return ask_toolchain(probe, [&](auto& evaluator) { return evaluator.function(probe); });
    case Method::program:
      return ask_toolchain(probe, [&](auto& evaluator) {
        const Result result = evaluator.program(probe);
        return probe.user && probe.link && result.answer == Answer::yes ? link(probe) : result;
      });
    case Method::exported:
      return ask_toolchain(
          probe, [&](auto& evaluator) { return evaluator.exported({probe.subject}, probe.gpl); });
    case Method::kconfig:
      return ask_toolchain(probe, [&](auto& /*evaluator*/) {
        return look_up_option(probe.subject, target_.kernel());
      });
    case Method::combination:
      return combine(probe, answers);
    case Method::gate: {
      ToolchainState& state = kernel_state();
      Result result =
          decide_gate(probe, state.evaluator, *state.queries, target_, context_.console);
      gate_open_ = result.answer == Answer::yes;
      return result;
    }
    case Method::modalias:
      break;
  }
  return find_driver(probe);
}

// Calls `ask` if the probe's libraries and headers are there, and adds the declarations to show.
Result Engine::ask_toolchain(const Probe& probe,
                             const std::function<Result(ProbeEvaluator&)>& ask) {
  if (const auto missing = probe.user ? user_space().flags_of(probe.user->pkg_config).missing : "";
      !missing.empty()) {
    const std::string& package = probe.user->package;
    return Result::skipped(fmt::format("pkg-config does not find {}; install {}", missing,
                                       package.empty() ? "its development package" : package));
  }
  ToolchainState& state = state_for(probe);
  if (auto result = state.evaluator.answer_from_includes(probe)) return std::move(*result);
  std::vector<const DeclarationQuery::Result*> quoted;
  for (auto& query : declaration_queries(probe, options_.thorough))
    quoted.push_back(state.queries->want(std::move(query)));
  Result result = ask(state.evaluator);
  for (const auto* found : quoted) {
    if (found == nullptr) throw Pending();
    append(result.declarations,
           with_origins(found->declarations, probe.user ? nullptr : &target_.stack()));
  }
  return result;
}

Result Engine::link(const Probe& probe) {
  Strings libs = probe.user->libs;
  append(libs, user_space().flags_of(probe.user->pkg_config).libs);
  QueryScheduler& queries = *state_for(probe).queries;
  const ProgramQuery program = program_query(probe);
  const LinkResult& linked = queries.need(
      LinkQuery{program, user_space().link_flags(libs), queries.need(program).undefined});
  if (!linked.undefined.empty()) return Result::no("it does not link", linked.undefined);
  if (linked.missing_library.empty()) return Result::yes();
  const std::string& package = probe.user->package;
  return Result::skipped(fmt::format("the library lib{} is not installed{}", linked.missing_library,
                                     package.empty() ? "" : "; install " + package));
}

Result Engine::find_driver(const Probe& probe) {
  const std::string& root = target_.options().modules_root;
  if (!modules_)
    modules_.emplace(root.empty() ? system_root() : user_path(root), target_.kernel().release);
  Result result = Result::yes();
  for (const auto& entry : modules_->lookup(probe.subject)) append_new(result.modules, entry.first);
  return result.modules.empty() ? Result::no("no module of the target has this alias") : result;
}

std::vector<std::vector<Declaration>> Engine::declarations(
    const std::vector<DeclarationQuery>& queries) {
  QueryScheduler& scheduler = *kernel_state().queries;
  std::vector<std::vector<Declaration>> found(queries.size());
  settle_and_save([&] {
    for (const auto& query : queries) scheduler.want(query);
    for (size_t i = 0; i < queries.size(); ++i)
      found[i] = with_origins(scheduler.need(queries[i]).declarations, &target_.stack());
  });
  return found;
}

Reproduction Engine::reproduce(const Probe& probe, const Result& result) {
  const auto of = [&](const auto& query, const std::string& text) {
    Reproduction found{std::string(trim(include_lines(query.includes) + text))};
    if (result.answer == Answer::skipped || (probe.kind == Kind::gate && target_.stack().off))
      return found;
    ToolchainState& state = state_for(probe);
    found.command = repeat_command(query, state.compiler);
    if (result.answer == Answer::yes) return found;
    settle_and_save([&] {
      found.diagnostic = state.queries->need(query).error.value_or(CompileError()).message;
    });
    // A program that compiles has said no because it does not link.
    if (found.diagnostic.empty() && probe.method() == Method::program)
      found.diagnostic = result.diagnostic;
    return found;
  };
  if (probe.method() == Method::program) return of(program_query(probe), program_query(probe).text);
  const CheckQuery check = example_check(probe, result.answer);
  return of(check, check.statements);
}

const Toolchain& Engine::toolchain_for(const Probe& probe) {
  return state_for(probe).compiler.toolchain();
}

void Engine::submit(const CompileJob& job, Compiler::Callback done) {
  kernel_state().compiler.submit(job, std::move(done));
}

Report Engine::run(const Probes& probes) {
  const Probe gate{{.kind = Kind::gate}, "the o2ib gate", "", "--with-o2ib"};
  Answers answers;
  settle_and_save([&] {
    // One probe that must wait does not keep the others from asking for what they need.
    bool pending = false;
    const auto attempt = [&](const auto& step) {
      try {
        step();
      } catch (const Pending&) {
        pending = true;
      }
    };
    if (target_.has_kernel()) attempt([&] { kernel_state().evaluator.check_canaries(); });
    if (gate_is_always_tried(target_.stack()) && !gate_open_)
      attempt([&] { decide(gate, answers); });
    for (const auto& probe : probes) {
      if (answers.contains(probe.name)) continue;
      try {
        attempt([&] { answers.emplace(probe.name, decide(probe, answers)); });
      } catch (const MisspeltName& error) {
        throw bad_input("{}: {}", probe.place, error.what());
      }
    }
    // A user-space toolchain is known only once a probe has needed it.
    for (auto& entry : states_) attempt([&] { entry.second.evaluator.check_canaries(); });
    if (!pending) return;
    context_.console.progress(
        fmt::format("probing {}: {} of {} answered",
                    target_.has_kernel() ? target_.kernel().release : "user space", answers.size(),
                    probes.size()));
    throw Pending();
  });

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
    info.stack = StackKind::external;
    info.stack_path = ofed->path;
    info.stack_version = ofed->version;
    info.include_flags = ofed->include_flags();
    info.compat_flags = ofed->compat_flags();
    if (is_file(ofed->symvers())) info.symvers = ofed->symvers();
  } else if (!target_.stack().off && gate_open_.value_or(kernel.enabled("CONFIG_INFINIBAND"))) {
    info.stack = StackKind::kernel;
    info.stack_path = toolchain.source_tree;
  }
  return info;
}

}  // namespace kfeat
