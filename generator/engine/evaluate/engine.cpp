#include "engine/evaluate/engine.hpp"

#include "base/ctext/includes.hpp"
#include "engine/evaluate/broken_probes.hpp"
#include "engine/evaluate/gate.hpp"
#include "engine/evaluate/snippets.hpp"
#include "engine/query/declarations.hpp"
#include "engine/query/reference_scheduler.hpp"
#include "engine/query/sharing_scheduler.hpp"
#include "engine/query/source.hpp"
#include "target/toolchain/inspection.hpp"
#include "target/toolchain/warnings.hpp"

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

bool was_not_asked(const Condition& condition, const Answers& answers) {
  return answers.at(condition.name).not_asked;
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
  const auto not_asked = [&](const Condition& operand) { return was_not_asked(operand, answers); };
  return {.answer = answer,
          .reason = answer == Answer::yes ? "" : join(states[answer], ", "),
          .not_asked = answer == Answer::skipped && std::ranges::any_of(probe.operands, not_asked)};
}

bool shows_damage(const std::string& error) {
  return std::ranges::any_of(damage_phrases(),
                             [&](const std::string& phrase) { return contains(error, phrase); });
}

Result opposite_of(Result result) {
  if (result.answer == Answer::skipped) return result;
  const bool held = result.answer == Answer::yes;
  result.answer = held ? Answer::no : Answer::yes;
  result.reason = held ? "what it asks holds, and it has not = true" : "";
  result.namespaces.clear();
  result.modules.clear();
  return result;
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
  Target* target = probe.user ? nullptr : probe.own_stack ? &target_.without_ofed() : &target_;
  Strings user_flags;
  if (probe.user) {
    user_flags = user_space().flags_of(probe.user->pkg_config).cflags;
    append(user_flags, probe.user->cflags);
  }
  const Toolchain& plain = probe.user ? user_space().toolchain(user_flags) : target->toolchain();
  // Even if this probe varies the toolchain, the canaries are run on the plain one.
  ToolchainState& state = state_of(plain, target);
  if (probe.cflags.empty() && !probe.werror) return state;
  const std::tuple key(&plain, probe.cflags, probe.werror, probe.adds_werror);
  if (!varied_.contains(key))
    varied_[key] = vary_toolchain(plain, probe.cflags, probe.werror, probe.adds_werror, context_);
  return state_of(varied_.at(key), target);
}

UserSpace& Engine::user_space() {
  if (!user_space_)
    user_space_.emplace(target_.options().make, target_.options().sysroot, context_);
  return *user_space_;
}

Result Engine::decide(const Probe& probe, const Answers& answers) {
  const Method method = probe.method();
  // While the gate compiles, another core can preprocess the headers of what waits for it alone.
  if (!gate_open_ && (method == Method::check || method == Method::function) && !probe.user &&
      requires_only_gate(probe) && !answers.contains(kGateName) && probe.own_includes.empty()) {
    state_for(probe).queries->expect(includes_of(probe));
  }
  for (const auto& requirement : probe.requirements) {
    if (evaluate(requirement, answers) == Answer::yes) continue;
    const auto might_hold = [&](const Condition& other) {
      return evaluate(other, answers) == Answer::yes || was_not_asked(other, answers);
    };
    return Result::skipped(
        fmt::format("it requires {}, and {}", requirement.spelling(),
                    describe_state(requirement, answers)),
        was_not_asked(requirement, answers) && std::ranges::all_of(probe.requirements, might_hold));
  }
  std::vector<const Result*> yeses;
  for (const auto& name : probe.sees) {
    const Answer seen = evaluate({name}, answers);
    if (seen == Answer::skipped)
      return Result::skipped(fmt::format("it sees {}, which is skipped", name),
                             was_not_asked({name}, answers));
    if (seen == Answer::yes) yeses.push_back(&answers.at(name));
  }
  const Result result = ask(
      yeses.empty()
          ? probe
          : as_asked_.insert_or_assign(probe.name, with_seen_answers(probe, yeses)).first->second,
      answers);
  return probe.negated ? opposite_of(result) : result;
}

Result Engine::open_gate(const Probe& probe) {
  Result result = decide_gate(probe, kernel_state().evaluator, target_, context_.console);
  gate_open_ = result.answer == Answer::yes;
  return result;
}

// Answers a probe whose requirements are met, and adds the declarations to show.
Result Engine::ask(const Probe& probe, const Answers& answers) {
  if (probe.method() == Method::combination) return combine(probe, answers);
  if (probe.method() == Method::gate) return open_gate(probe);
  if (probe.method() == Method::modalias) return find_driver(probe);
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
  Result result;
  try {
    result = state.evaluator.answer(probe);
    if (probe.user && probe.link && result.answer == Answer::yes) result = link(probe);
  } catch (const BrokenProbe& error) {
    if (!probe.header_errors_are_no || !error.is_header_error) throw;
    // A sound header of user space may include one of a package that is not installed.
    if (!probe.user && shows_damage(error.cause))
      throw BrokenProbe(error, error.cause, error.includes, false);
    // What every probe includes must compile, whatever the key says.
    state.evaluator.prove_includes(probe, probe.user ? Strings() : Strings{"linux/module.h"});
    result = Result::no("its headers do not compile", error.cause);
  }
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
  settle(schedulers_, context_.runner, [&] {
    for (const auto& query : queries) scheduler.want(query);
    for (size_t i = 0; i < queries.size(); ++i)
      found[i] = with_origins(scheduler.need(queries[i]).declarations, &target_.stack());
  });
  return found;
}

std::string Engine::declaration_error(const DeclarationQuery& query) {
  QueryScheduler& scheduler = *kernel_state().queries;
  std::string message;
  settle(schedulers_, context_.runner,
         [&] { message = scheduler.need(query).error.value_or(CompileError()).message; });
  return message;
}

Reproduction Engine::reproduce(const Probe& given, const Result& shown) {
  const Probe& probe = as_asked_.contains(given.name) ? as_asked_.at(given.name) : given;
  const Result result = probe.negated ? opposite_of(shown) : shown;
  const auto of = [&](const auto& query, const std::string& text) {
    Reproduction found{std::string(trim(text))};
    if (result.answer == Answer::skipped || (probe.kind == Kind::gate && target_.stack().off))
      return found;
    ToolchainState& state = state_for(probe);
    found.command = repeat_command(query, state.compiler);
    if (result.answer == Answer::yes) return found;
    settle(schedulers_, context_.runner, [&] {
      found.diagnostic = state.queries->need(query).error.value_or(CompileError()).message;
    });
    // A program that compiles has said no because it does not link.
    if (found.diagnostic.empty() && probe.method() == Method::program)
      found.diagnostic = result.diagnostic;
    return found;
  };
  if (probe.method() == Method::program) {
    const ProgramQuery program = program_query(probe);
    const auto cut = program.includes.begin() + static_cast<long>(program.defines_at);
    return of(program, include_lines({program.includes.begin(), cut}) + program.defines +
                           include_lines({cut, program.includes.end()}) + program.text);
  }
  const CheckQuery check = example_check(probe, result.answer);
  return of(check, include_lines(check.includes) + check.statements);
}

void Engine::notice_dropped_werror(const Probes& probes) {
  for (const std::string name : {"KCFLAGS", "CFLAGS"}) {
    const auto affected = [&](const Probe& probe) {
      return !probe.adds_werror && probe.user.has_value() == (name == "CFLAGS");
    };
    if (has(words(make_value(target_.options().make, name)), "-Werror") &&
        std::ranges::any_of(probes, affected)) {
      context_.console.notice(
          fmt::format("the -Werror in {} does not apply to probes; give a probe werror = true if "
                      "warnings are to decide it",
                      name));
    }
  }
}

Report Engine::run(const Probes& probes) {
  notice_dropped_werror(probes);
  BrokenProbes broken_probes(context_.console);
  const Probe gate{{.kind = Kind::gate}, "the o2ib gate", "", "--with-o2ib"};
  Answers answers;
  settle(schedulers_, context_.runner, [&] {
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
      if (answers.contains(probe.name) || broken_probes.passes_over(probe)) continue;
      try {
        attempt([&] {
          answers.emplace(probe.name, decide(probe, answers)).first->second.name = probe.name;
        });
      } catch (const BrokenProbe& error) {
        broken_probes.add(probe, error);
        for (const auto& includes : {error.includes, includes_of(probe)})
          state_for(probe).queries->never_cache(includes);
      } catch (const MisspeltName& error) {
        throw bad_input("{}: {}", probe.place, error.what());
      }
    }
    // A user-space toolchain is known only once a probe has needed it.
    // The canaries hold a toolchain to the policy on warnings, which a probe's own keys may change.
    for (auto& entry : states_) {
      if (!entry.first->werror && entry.first->pack_flags.empty())
        attempt([&] { entry.second.evaluator.check_canaries(); });
    }
    if (!pending) return;
    broken_probes.announce();
    context_.console.progress(
        fmt::format("probing {}: {} of {} answered",
                    target_.has_kernel() ? target_.kernel().release : "user space", answers.size(),
                    probes.size()));
    throw Pending();
  });

  broken_probes.throw_if_any();

  Report report{describe_target()};
  report.results.reserve(probes.size());
  for (const auto& probe : probes) {
    Result& result = report.results.emplace_back(std::move(answers.at(probe.name)));
    result.is_private = probe.is_private;
    result.doc = probe.doc;
    result.question = describe(probe);
    result.fallback = probe.fallback;
    result.define = probe.define;
    if (result.answer == Answer::yes && !probe.define.empty())
      report.defines.push_back(probe.define);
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
  info.compiler_choice = target_.compiler().reason;
  for (const auto& package : target_.options().downloads)
    info.packages[package.name] = package.version;
  info.make_args = target_.kbuild().arguments();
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
