#include "engine/judge.hpp"

#include "engine/macro_calls.hpp"
#include "engine/snippets.hpp"
#include "support/error.hpp"

namespace kfeat {
namespace {

Result yes(std::string value = "") {
  return {.answer = Answer::yes, .value = std::move(value)};
}

Result no(std::string reason, std::string diagnostic = "") {
  return {.answer = Answer::no, .reason = std::move(reason), .diagnostic = std::move(diagnostic)};
}

Result skipped(std::string reason) {
  return {.answer = Answer::skipped, .reason = std::move(reason)};
}

bool accepts(const Fact& callee, int arguments) {
  return callee.variadic ? arguments >= callee.parameters : arguments == callee.parameters;
}

std::string takes(const std::string& name, const Fact& callee) {
  return fmt::format("{}() takes {}{}", name, callee.variadic ? "at least " : "",
                     count_of(static_cast<size_t>(callee.parameters), "argument"));
}

std::string why_not(const Probe& p) {
  switch (p.kind) {
    case Kind::function_signature:
      return fmt::format("{}() is not declared with this type", p.subject);
    case Kind::type:
      return fmt::format("{} is not a complete type", p.subject);
    case Kind::member:
      return fmt::format("there is no {} in {}", p.member, p.subject);
    case Kind::member_signature:
      return fmt::format("there is no {} of this type in {}", p.member, p.subject);
    case Kind::constant:
      return fmt::format("{} is neither an enumerator nor a macro", p.subject);
    case Kind::value:
      return fmt::format("{} is not an integer constant", p.subject);
    default:
      return fmt::format("{}() is not declared", p.subject);
  }
}

// The linker, or the module's own .mod.c, supplies these.
bool needs_no_export(std::string_view symbol) {
  static const Strings kPrefixes =
      words("__this_module _GLOBAL_OFFSET_TABLE_ .TOC. _savegpr _restgpr _savevr_ _restvr_ __crc_");
  return std::any_of(kPrefixes.begin(), kPrefixes.end(),
                     [&](const std::string& prefix) { return symbol.starts_with(prefix); });
}

}  // namespace

Result Judge::answer(const Probe& probe) {
  if (probe.kind == Kind::gate) return gate(probe);
  switch (probe.kind) {
    case Kind::header: {
      const std::string absence = absence_of(probe.subject);
      return absence.empty() ? yes() : no(absence);
    }
    case Kind::exported:
      return linkable({probe.subject}, probe.gpl);
    case Kind::kconfig:
      return target_.kernel().enabled(probe.subject) ? yes()
                                                     : no(probe.subject + " is neither y nor m");
    case Kind::code:
    case Kind::source:
      return program(probe);
    case Kind::function:
    case Kind::function_args:
    case Kind::arity:
      return function(probe);
    default:
      return declaration(probe);
  }
}

// Why the header counts as absent; empty if it is there.
std::string Judge::absence_of(const std::string& header) {
  if (!facts_.need({Ask::header, {}, header}).holds) return fmt::format("there is no <{}>", header);
  if (!hides(header)) return "";
  return fmt::format("only the kernel has <{}>; the OFED in use does not", header);
}

std::optional<Result> Judge::answer_from_includes(const Probe& probe) {
  if ((probe.kind == Kind::exported || probe.link) && !user_ && !target_.uses_symvers()) {
    return skipped("it needs Module.symvers, and --no-symvers was given");
  }
  const Strings includes = includes_of(probe);
  if (!user_ && target_.stack().off) {
    Strings named = includes;
    append(named, named_includes(probe.prelude + "\n" + probe.code));
    if (probe.kind == Kind::header) named.push_back(probe.subject);
    if (const auto found = std::find_if(named.begin(), named.end(), is_rdma_header);
        found != named.end()) {
      return skipped(fmt::format("it names <{}>, and --with-o2ib=no was given", *found));
    }
  }
  if (present_.contains(includes)) return std::nullopt;
  for (const auto& name : includes) facts_.want({Ask::header, {}, name});
  for (const auto& name : includes) {
    const std::string absence = absence_of(name);
    if (absence.empty()) continue;
    if (!user_ && name == "linux/module.h") {
      throw broken("{} has no <linux/module.h>\nfix: install the other half of its headers",
                   target_.kernel().objects.string());
    }
    if (!has(probe.file_includes, name)) return no(absence);
    if (user_ && !probe.user->package.empty())
      return skipped(fmt::format("{}; install {}", absence, probe.user->package));
    throw broken(
        "{}: {} cannot be asked: {}, which its file includes for every probe\n"
        "fix: if the header may be absent, name it in the probe's own 'includes'",
        probe.place, probe.name, absence);
  }
  present_.insert(includes);
  return std::nullopt;
}

// No "no" is believed until the includes are seen to compile without the snippet.
void Judge::prove_includes(const Probe& probe, const Strings& includes) {
  if (proved_.contains(includes)) return;
  const Query query = includes_query(includes);
  const Fact& fact = facts_.need(query);
  if (fact.holds) {
    proved_.insert(includes);
    return;
  }
  throw broken(
      "{} cannot be asked: its headers do not compile: {}\nheaders: {}\ncommand: {}\n"
      "fix: repair or reinstall the headers; if one needs another before it, add that to "
      "'includes' at {}",
      probe.name, fact.diagnostic, join(includes, ", "), facts_.compiler().repeat_command(query),
      probe.place);
}

void Judge::report_kernel_headers(const Strings& includes) {
  const auto& ofed = target_.stack().ofed;
  if (user_ || !ofed || std::none_of(includes.begin(), includes.end(), is_rdma_header)) return;
  for (const auto& file : facts_.need({Ask::rdma_files, includes}).names) {
    const std::string name = file.substr(file.rfind("/rdma/") + 1);
    if (is_within(file, ofed->path) || !hides(name)) continue;
    console_.notice(
        fmt::format("the OFED's headers pull in <{}>, which only the kernel has: {}", name, file));
  }
}

Result Judge::declaration(const Probe& probe) {
  const Query query = main_query(probe);
  const Fact* known = facts_.want(query);
  prove_includes(probe, query.includes);
  report_kernel_headers(query.includes);
  if (known == nullptr) throw Pending();
  const Fact& fact = *known;
  // __typeof__ refuses a bit-field.
  if (probe.kind == Kind::member_signature && contains(fact.diagnostic, "bit-field")) {
    const Fact& declared = facts_.need(bit_field_query(probe));
    if (!declared.text.empty() &&
        facts_.need(same_type_query(query.includes, declared.text, probe.signature)).holds)
      return yes();
  }
  return fact.holds ? yes(fact.text) : no(why_not(probe), fact.diagnostic);
}

Result Judge::function(const Probe& probe) {
  const Query query = main_query(probe);
  if (!proved_.contains(query.includes) && facts_.want(includes_query(query.includes)) != nullptr)
    prove_includes(probe, query.includes);
  const Fact& macro = facts_.need({Ask::macro, query.includes, probe.subject});
  Result result;
  if (!macro.diagnostic.empty()) {
    prove_includes(probe, query.includes);
    throw broken(
        "{} cannot be asked: its headers compile, but cannot be preprocessed: {}\n"
        "fix: see whether CC or its flags treat -E differently",
        probe.name, macro.diagnostic);
  }
  const Fact& found = macro.holds ? macro : facts_.need(query);
  if (!found.holds) {
    result = no(why_not(probe), found.diagnostic);
  } else if (probe.kind != Kind::function_args) {
    result = yes(probe.kind == Kind::arity ? std::to_string(found.parameters) : "");
  } else if (!accepts(found, probe.args)) {
    result = no(takes(probe.subject, found));
  } else {
    result = macro.holds ? macro_arguments(probe, macro) : yes();
  }
  prove_includes(probe, query.includes);
  report_kernel_headers(query.includes);
  return result;
}

// The macro takes that many arguments; do the calls that it hands them to?
Result Judge::macro_arguments(const Probe& probe, const Fact& macro) {
  const Strings includes = includes_of(probe);
  const Fact& expansion = facts_.need(expansion_query(includes, probe.subject, probe.args));
  const auto refuse = [&](const std::string& cause) {
    return no(
        fmt::format("with {}, the macro {}() {}",
                    count_of(static_cast<size_t>(probe.args), "argument"), probe.subject, cause),
        expansion.diagnostic);
  };
  if (!expansion.holds) return refuse("does not expand");
  std::vector<Call> calls = calls_in(expansion.text, probe.args == 0);
  // A name that the caller supplies in a named parameter is the caller's to get right.
  std::erase_if(calls, [&](const Call& call) {
    const size_t at = call.callee.find(kPlaceholder);
    return at != std::string::npos &&
           parse_integer(split(std::string_view(call.callee).substr(at + kPlaceholder.size()),
                               '_')[0]) < macro.parameters;
  });
  for (const auto& call : calls) facts_.want(parameters_query(includes, call.callee));
  for (const auto& call : calls) {
    if (call.has_gap) return refuse(fmt::format("leaves an argument of {}() empty", call.callee));
    const Fact& callee = facts_.need(parameters_query(includes, call.callee));
    if (callee.holds && !accepts(callee, call.arguments)) {
      return refuse(
          fmt::format("passes on {}, but {}", call.arguments, takes(call.callee, callee)));
    }
    // A variadic macro that picks a name by counting its arguments has run out of names.
    if (!callee.holds && macro.variadic &&
        (contains(call.callee, kPlaceholder) ||
         !facts_.need({Ask::check, includes, fmt::format("(void){};", call.callee)}).holds)) {
      return refuse("calls nothing that is declared");
    }
  }
  return yes();
}

Result Judge::program(const Probe& probe) {
  const Query query = main_query(probe);
  const Fact& fact = facts_.need(query);
  for (const auto& name : fact.opened) {
    if (hides(name)) return no(absence_of(name));
  }
  if (!fact.holds) {
    Strings includes = query.includes;
    if (fact.in_header) append(includes, fact.opened);
    prove_includes(probe, includes);
    return no("it does not compile", fact.diagnostic);
  }
  report_kernel_headers(query.includes);
  Strings symbols = fact.names;
  std::erase_if(symbols, needs_no_export);
  return linkable(symbols, probe.gpl);
}

Result Judge::linkable(const Strings& symbols, bool gpl) {
  Result result = yes();
  for (const auto& symbol : symbols) {
    const ExportLookup found = target_.find_export(symbol, gpl);
    if (!found.obstacle.empty()) return no(found.obstacle);
    if (!found.entry->name_space.empty())
      append_new(result.namespaces, std::string(found.entry->name_space));
  }
  return result;
}

Result Judge::gate(const Probe& probe) {
  if (target_.stack().off) return no("--with-o2ib=no was given");
  for (const auto& name : gate_headers()) facts_.want({Ask::header, {}, name});
  for (const auto& name : gate_headers()) {
    if (std::string absence = absence_of(name); !absence.empty()) return no(std::move(absence));
  }
  if (target_.uses_symvers()) {
    if (Result linked = linkable({"rdma_destroy_id"}, true); linked.answer == Answer::no)
      return linked;
  } else if (!target_.stack().ofed) {
    for (const std::string option : {"CONFIG_INFINIBAND", "CONFIG_INFINIBAND_ADDR_TRANS"}) {
      if (!target_.kernel().enabled(option)) return no(option + " is not set");
    }
  }
  const Query query = main_query(probe);
  const Fact& fact = facts_.need(query);
  if (!fact.holds) {
    prove_includes(probe, query.includes);
    return no("its headers lack rdma_destroy_id() or the basic types", fact.diagnostic);
  }
  return yes();
}

void Judge::check_canaries() {
  const Query must_pass{Ask::check, {}, "int unused;", Harvest::value, "-42"};
  // A dropped qualifier is only a warning to every compiler, so it is the first to be silenced.
  const Query must_fail{Ask::program,
                        {},
                        "int *kfeat_canary(const int *p);\n"
                        "int *kfeat_canary(const int *p) { return p; }"};
  facts_.want(must_fail);
  const Fact& passed = facts_.need(must_pass);
  if (!passed.holds || passed.text != must_pass.subject) {
    throw broken(
        "the compiler rejects correct code, so every probe would say no: {}\ncommand: {}\n"
        "fix: repair the header named there, or take out the flag or wrapper that causes this",
        passed.diagnostic, facts_.compiler().repeat_command(must_pass));
  }
  const Fact& failed = facts_.need(must_fail);
  if (failed.holds || failed.in_header) {
    throw broken(
        "the compiler does not report wrong code, so probes would say yes falsely\ncommand: {}\n"
        "fix: take -w, or whatever hides its diagnostics, out of the compiler's wrapper",
        facts_.compiler().repeat_command(must_fail));
  }
}

}  // namespace kfeat
