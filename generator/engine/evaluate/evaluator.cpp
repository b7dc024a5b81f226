#include "engine/evaluate/evaluator.hpp"

#include "base/ctext/includes.hpp"
#include "base/ctext/macro_calls.hpp"
#include "engine/evaluate/snippets.hpp"
#include "engine/query/source.hpp"
#include "target/toolchain/warnings.hpp"
#include "target/trees/import_rules.hpp"

namespace kfeat {
namespace {

std::string takes(const std::string& name, const Arity& callee) {
  return fmt::format("{}() takes {}{}", name, callee.variadic ? "at least " : "",
                     count_of(static_cast<size_t>(callee.parameters), "argument"));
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

Result ProbeEvaluator::answer(const Probe& probe) {
  Result result = Result::yes();
  for (const Step& step : steps_of(probe)) {
    if (step.when != Step::When::always) {
      const bool has_symvers = target_->uses_symvers();
      if (step.when == Step::When::with_symvers ? !has_symvers
                                                : has_symvers || target_->stack().ofed)
        continue;
    }
    result = take_step(probe, step);
    if (result.answer != Answer::yes) break;
  }
  return result;
}

Result ProbeEvaluator::take_step(const Probe& probe, const Step& step) {
  switch (step.op) {
    case Step::Op::header:
      return header(step.name);
    case Step::Op::includes:
      prove_includes(probe, includes_of(probe));
      return Result::yes();
    case Step::Op::check:
      return check(probe, step);
    case Step::Op::function:
      return function(probe, step);
    case Step::Op::program:
      return program(probe, step);
    case Step::Op::exported:
      return exported({step.name}, probe);
    case Step::Op::option:
      break;
  }
  return look_up_option(step.name, target_->kernel());
}

bool ProbeEvaluator::hides(const std::string& header) const {
  return target_ != nullptr && target_->hides_header(header);
}

Result ProbeEvaluator::header(const std::string& name) {
  if (!queries_.need(HeaderQuery{name}).found) {
    // Only netfilter has headers whose names differ in nothing but case.
    if (const std::string lower = lower_case(name);
        lower != name && !contains(name, "netfilter") && queries_.need(HeaderQuery{lower}).found)
      throw MisspeltName(bad_input("there is no <{}>; did you mean <{}>?", name, lower));
    return Result::no(fmt::format("there is no <{}>", name));
  }
  if (!hides(name)) return Result::yes();
  return Result::no(fmt::format("only the kernel has <{}>; the OFED in use does not", name));
}

std::optional<Result> ProbeEvaluator::answer_from_includes(const Probe& probe) {
  if (needs_symvers(probe) && target_ != nullptr && !target_->uses_symvers())
    return Result::skipped("it needs Module.symvers, and --no-symvers was given", true);
  const Strings includes = includes_of(probe);
  if (target_ != nullptr && target_->stack().off) {
    const Strings named = headers_named_by(probe);
    if (const auto found = std::ranges::find_if(named, is_rdma_header); found != named.end()) {
      return Result::skipped(fmt::format("it names <{}>, and --with-o2ib=no was given", *found));
    }
  }
  if (present_.contains(includes)) return std::nullopt;
  for (const auto& name : includes) queries_.want(HeaderQuery{name});
  for (const auto& name : includes) {
    Result absence = header(name);
    if (absence.answer == Answer::yes) continue;
    if (target_ != nullptr && name == "linux/module.h") {
      throw broken("{} has no <linux/module.h>\nfix: install the other half of its headers",
                   target_->kernel().objects.string());
    }
    if (!has(probe.file_includes, name)) return absence;
    if (probe.user && !probe.user->package.empty())
      return Result::skipped(fmt::format("{}; install {}", absence.reason, probe.user->package));
    throw BrokenProbe(
        broken("{}: {} cannot be asked: {}, which its file includes for every probe\n"
               "fix: if the header may be absent, name it in the probe's own 'includes'",
               probe.place, probe.name, absence.reason),
        absence.reason, includes, false);
  }
  present_.insert(includes);
  return std::nullopt;
}

void ProbeEvaluator::prove_includes(const Probe& probe, const Strings& includes) {
  if (proved_.contains(includes)) return;
  if (const auto& error = queries_.need(CheckQuery{includes}).error) {
    throw BrokenProbe(
        broken("{} cannot be asked: its headers do not compile: {}\nheaders: {}\n"
               "fix: repair or reinstall the headers; if one needs another before it, add that to "
               "'includes' at {}\ncommand: {}",
               probe.name, error->message, join(includes, ", "), probe.place,
               repeat_command(CheckQuery{includes}, compiler_)),
        error->message, includes, true);
  }
  proved_.insert(includes);
}

const std::string& ProbeEvaluator::snippet_error(const CompileError& error) {
  if (!error.in_includes) return error.message;
  throw broken(
      "headers that compile now failed a moment ago: {}\nfix: try again; a package upgrade or a "
      "network mount can cause this",
      error.message);
}

void ProbeEvaluator::report_kernel_headers(const Strings& includes) {
  if (target_ == nullptr || !target_->stack().ofed ||
      std::ranges::none_of(includes, is_rdma_header))
    return;
  for (const auto& file : queries_.need(RdmaFilesQuery{includes}).files) {
    const std::string name = file.substr(file.rfind("/rdma/") + 1);
    if (is_within(file, target_->stack().ofed->path) || !hides(name)) continue;
    compiler_.context().console.notice(
        fmt::format("the OFED's headers pull in <{}>, which only the kernel has: {}", name, file));
  }
}

Result ProbeEvaluator::check(const Probe& probe, const Step& step) {
  const CheckQuery& query = step.check;
  const auto* result = queries_.want(query);
  prove_includes(probe, query.includes);
  report_kernel_headers(query.includes);
  if (result == nullptr) throw Pending();
  if (!result->error) {
    const auto error =
        step.may_call
            ? silenced_error(
                  {query.includes,
                   fmt::format("static inline void kfeat_probe(void) {{\n{}\n}}", text_of(query))})
            : std::nullopt;
    return error ? Result::no(step.if_not, error->message) : Result::yes(result->text);
  }
  if (step.bit_field && contains(result->error->message, "bit-field")) {
    const auto& declared = queries_.need(*step.bit_field);
    if (declared.error) prove_debug_info();
    const std::string& type = declared.text;
    if (!type.empty() && !queries_.need(same_type_query(query.includes, type, step.type)).error)
      return Result::yes();
  }
  return Result::no(step.if_not, snippet_error(*result->error));
}

Result ProbeEvaluator::function(const Probe& probe, const Step& step) {
  const CheckQuery& query = step.check;
  if (!proved_.contains(query.includes) && queries_.want(CheckQuery{query.includes}) != nullptr)
    prove_includes(probe, query.includes);
  const auto& macro = queries_.need(MacroQuery{query.includes, step.name, query.needs_dwarf()});
  if (macro.error) {
    prove_includes(probe, query.includes);
    throw broken(
        "{} cannot be asked: its headers compile, but cannot be preprocessed: {}\n"
        "fix: see whether CC or its flags treat -E differently",
        probe.name, macro.error->message);
  }
  const auto* declared = macro.arity ? nullptr : &queries_.need(query);
  const Arity arity = macro.arity ? *macro.arity : declared->arity;
  Result result = Result::yes(step.gives_number ? std::to_string(arity.parameters) : "");
  if (declared != nullptr && declared->error) {
    if (query.needs_dwarf() && declared->error->in_header) prove_debug_info();
    prove_includes(probe, query.includes);
    result = Result::no(step.if_not, snippet_error(*declared->error));
  } else if (step.args && !arity.accepts(*step.args)) {
    result = Result::no(takes(step.name, arity));
  } else if (step.args && macro.arity) {
    result = macro_arguments(probe, step, macro);
  }
  prove_includes(probe, query.includes);
  report_kernel_headers(query.includes);
  return result;
}

// The macro itself takes that many arguments. So must the calls that it hands them to.
Result ProbeEvaluator::macro_arguments(const Probe& probe, const Step& step,
                                       const MacroQuery::Result& found) {
  const Arity& macro = *found.arity;
  const Strings& includes = step.check.includes;
  const ExpansionQuery query{includes, step.name, *step.args};
  const auto expand = [&]() -> ExpansionQuery::Result {
    if (!found.needs_compile) return queries_.need(query);
    const auto& compiled =
        queries_.need(CheckQuery{includes, "", CheckQuery::Read::expansion, text_of(query)});
    return {compiled.error, compiled.text};
  };
  const auto expansion = expand();
  const auto refuse = [&](const std::string& cause) {
    return Result::no(
        fmt::format("with {}, the macro {}() {}",
                    count_of(static_cast<size_t>(*step.args), "argument"), step.name, cause),
        expansion.error ? expansion.error->message : "");
  };
  if (expansion.error) return refuse("does not expand");
  std::vector<Call> calls = calls_in(expansion.text, *step.args == 0);
  // If the function's name is itself one of the named arguments, the macro's user must get it
  // right.
  std::erase_if(calls, [&](const Call& call) {
    const size_t at = call.callee.find(kPlaceholder);
    return at != std::string::npos &&
           parse_integer(split(std::string_view(call.callee).substr(at + kPlaceholder.size()),
                               '_')[0]) < macro.parameters;
  });
  for (const auto& call : calls) queries_.want(parameters_query(includes, call.callee));
  for (const auto& call : calls) {
    if (call.has_gap) return refuse(fmt::format("leaves an argument of {}() empty", call.callee));
    const auto& callee = queries_.need(parameters_query(includes, call.callee));
    if (callee.error && callee.error->in_header) {
      prove_debug_info();
      prove_includes(probe, includes);
      snippet_error(*callee.error);
    }
    if (!callee.error && !callee.arity.accepts(call.arguments)) {
      return refuse(
          fmt::format("passes on {}, but {}", call.arguments, takes(call.callee, callee.arity)));
    }
    // A variadic macro that picks a function by counting its arguments has run out of functions.
    if (callee.error && macro.variadic &&
        (contains(call.callee, kPlaceholder) ||
         queries_.need(CheckQuery{includes, fmt::format("(void){};", call.callee)}).error)) {
      return refuse("calls nothing that is declared");
    }
  }
  return Result::yes();
}

Result ProbeEvaluator::program(const Probe& probe, const Step& step) {
  const ProgramQuery& query = step.program;
  const auto& result = queries_.need(query);
  for (const auto& name : result.opened) {
    if (hides(name)) return header(name);
  }
  if (result.error) {
    Strings includes = query.includes;
    if (result.error->in_header) append(includes, result.opened);
    // It is a no whether its own includes compile or not, so only those of its file are tried.
    if (!result.error->in_header && probe.header_errors_are_no && query.defines.empty())
      includes.resize(std::min(includes.size(), probe.file_includes.size() + (probe.user ? 0 : 1)));
    // Headers may need the macros that come before them, so they pass if they compile either way.
    ProgramQuery control{
        .includes = includes, .defines = query.defines, .defines_at = query.defines_at};
    const bool defines_break_them =
        !query.defines.empty() && queries_.need(std::move(control)).error;
    if (query.defines.empty() || defines_break_them) prove_includes(probe, includes);
    return Result::no(step.if_not,
                      defines_break_them ? result.error->message : snippet_error(*result.error));
  }
  if (const auto error = silenced_error(query)) return Result::no(step.if_not, error->message);
  report_kernel_headers(query.includes);
  Strings symbols = target_ != nullptr ? result.undefined : Strings();
  std::erase_if(symbols, needs_no_export);
  return exported(symbols, probe);
}

// gcc reports an undeclared function once. If a header has used that up in silence, the program is
// compiled again with a fresh name in place of the function's.
std::optional<CompileError> ProbeEvaluator::silenced_error(const ProgramQuery& query) {
  if (compiler_.toolchain().clang || compiler_.toolchain().werror) return std::nullopt;
  ProgramQuery renamed{query.includes, "", query.folder, false, query.defines, query.defines_at};
  for (const auto& name : queries_.need(SilencedCallsQuery{query.includes}).names) {
    if (queries_.need(CheckQuery{query.includes, must_be_function(name)}).error)
      renamed.text += fmt::format("#ifndef {0}\n#define {0} kfeat_undeclared_{0}\n#endif\n", name);
  }
  if (renamed.text.empty()) return std::nullopt;
  renamed.text += query.text;
  return queries_.need(renamed).error;
}

// The control for a check that failed under -g, with an error outside its own lines.
void ProbeEvaluator::prove_debug_info() {
  const CheckQuery control = debug_info_canary();
  if (const auto& error = queries_.need(control).error) {
    throw broken(
        "the compiler fails when it is asked for debugging information: {}\nfix: use a compiler "
        "and binutils that suit each other\ncommand: {} -g",
        error->message, repeat_command(control, compiler_));
  }
}

Result ProbeEvaluator::exported(const Strings& symbols, const Probe& probe) {
  Result result = Result::yes();
  for (const auto& symbol : symbols) {
    const ExportLookup found = target_->find_export(symbol, probe.gpl);
    if (!found.obstacle.empty()) return Result::no(found.obstacle);
    const std::string name_space(found.entry->name_space);
    if (name_space.empty()) continue;
    if (probe.namespaces && !has(*probe.namespaces, name_space) &&
        !target_->kernel().enabled("CONFIG_MODULE_ALLOW_MISSING_NAMESPACE_IMPORTS"))
      return Result::no(fmt::format(
          "{} is in the namespace {}, which is not among its 'namespaces'", symbol, name_space));
    append_new(result.namespaces, name_space);
  }
  return result;
}

void ProbeEvaluator::check_canaries() {
  const CheckQuery must_pass = passing_canary();
  const ProgramQuery must_fail{{}, kDecidingWarningProgram};
  queries_.want(must_fail);
  if (const auto& passed = queries_.need(must_pass); passed.text != must_pass.subject) {
    throw broken(
        "the compiler rejects correct code, so every probe would say no: {}\n"
        "fix: repair the header named there, or take out the flag or wrapper that causes "
        "this\ncommand: {}",
        passed.error ? passed.error->message : "", repeat_command(must_pass, compiler_));
  }
  if (const auto& error = queries_.need(must_fail).error; !error || error->in_header) {
    throw broken(
        "the compiler does not report wrong code, so probes would say yes falsely\n"
        "fix: take -w, or whatever hides its diagnostics, out of the compiler's wrapper\ncommand: "
        "{}",
        repeat_command(must_fail, compiler_));
  }
}

}  // namespace kfeat
