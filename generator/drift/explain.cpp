#include "drift/explain.hpp"

#include <array>

#include "base/ctext/header_index.hpp"
#include "base/ctext/includes.hpp"
#include "base/process/shell.hpp"
#include "drift/header_search.hpp"
#include "engine/evaluate/snippets.hpp"
#include "engine/probe/catalogue.hpp"
#include "engine/query/declarations.hpp"
#include "target/trees/release_order.hpp"

namespace kfeat {
namespace {

// Lists what `probe` depends on, and gathers those probes. If a probe is met twice, its own
// dependencies are listed only the first time.
void walk(const Probe& probe, const Probes& all, int depth, std::vector<Link>& chain,
          Probes& needed) {
  needed.push_back(probe);
  std::vector<Condition> seen;
  for (const auto& name : probe.sees) seen.push_back({name});
  for (const auto* list : {&probe.requirements, &probe.operands, &std::as_const(seen)}) {
    for (const auto& condition : *list) {
      chain.push_back({.depth = depth, .condition = condition, .seen = list == &seen});
      if (std::ranges::none_of(needed, [&](const Probe& p) { return p.name == condition.name; })) {
        walk(*probe_named(condition.name, all), all, depth + 1, chain, needed);
      }
    }
  }
}

void add_shadows(Explanation& found, const std::string& file, const Toolchain& toolchain) {
  const std::string name = toolchain.header_name(file);
  bool later = false;
  for (const auto& dir : toolchain.include_dirs) {
    if (name.empty() || !is_file(dir / name)) continue;
    // The uapi half of a header has the same name, and is included by it rather than hidden.
    if (later && (dir.filename() == "uapi") == contains(file, "/uapi/"))
      append_new(found.shadowed, dir / name);
    later = later || dir / name == file;
  }
}

void add_export(Explanation& found, const std::string& symbol, bool gpl, Target& target) {
  if (!target.uses_symvers() || !is_file(target.kernel().objects / "Module.symvers")) return;
  found.symbol = symbol;
  found.exported = target.find_export(symbol, gpl);
}

void add_evidence(Explanation& found, const Probe& probe, Engine& engine) {
  Target& target = engine.target();
  if (probe.method() == Method::combination || probe.kind == Kind::modalias) return;
  if (probe.kind == Kind::kconfig) {
    found.compile.command = shell_join(
        {"grep", "-E", "^" + probe.subject + "=[ym]$", kconfig_file(target.kernel().objects)});
    return;
  }
  if (probe.kind == Kind::exported) {
    add_export(found, probe.subject, probe.gpl, target);
    const auto& ofed = target.stack().ofed;
    const bool in_ofed = ofed && (found.exported.from_ofed || !found.exported.obstacle.empty());
    found.compile.command =
        shell_join({"grep", "-w", probe.subject,
                    in_ofed ? ofed->symvers() : target.kernel().objects / "Module.symvers"});
    return;
  }
  found.compile = engine.reproduce(probe, *found.result);
  if (probe.kind != Kind::header || found.result->answer == Answer::skipped) return;
  const Toolchain& toolchain = engine.compiler_for(probe).toolchain();
  found.header = toolchain.find_header(probe.subject).value_or("");
  add_shadows(found, found.header, toolchain);
}

void explain_probe(Explanation& found, const Probe& probe, const Probes& probes, Engine& engine) {
  Probes needed;
  walk(probe, probes, 0, found.chain, needed);

  const Report report = engine.run(order_probes(needed));
  for (auto& link : found.chain) {
    const Result& other = *report.find(link.condition.name);
    link.answer = other.shown();
    link.reason = other.reason;
    link.met = link.seen ? other.answer != Answer::skipped
                         : other.answer == (link.condition.negated ? Answer::no : Answer::yes);
  }
  found.result = *report.find(probe.name);
  found.defined = probe.place;
  found.keys = describe_keys(probe);
  found.declarations = found.result->declarations;
  add_evidence(found, probe, engine);
}

std::string unknown_name(const std::string& name, const Probes& probes, Engine& engine,
                         Runner& runner) {
  Target& target = engine.target();
  const Strings includes = usual_includes(target);
  Strings known;
  for (const Probes* list : {&probes, &builtin_probes()}) {
    for (const auto& probe : *list) known.push_back(probe.name);
  }
  if (target.uses_symvers() && is_file(target.kernel().objects / "Module.symvers")) {
    append(known, target.kernel_symvers().symbols());
  }
  engine.compiler_for().submit({include_lines(includes), Stage::preprocess, {"-dD"}},
                               [&](const Compiled& compiled) {
                                 const HeaderIndex unit(try_read(compiled.output).value_or(""));
                                 for (const auto& entry : unit.declared)
                                   known.push_back(entry.first);
                                 for (const auto& entry : unit.macros)
                                   known.emplace_back(entry.first);
                               });
  runner.wait();
  const Strings close = nearest(name, known, 5);
  return fmt::format("{} is no probe, and {} neither declares nor exports it{}{}", name,
                     target.kernel().release,
                     close.empty() ? "" : "\nthe nearest names: ", join(close, ", "));
}

void explain_name(Explanation& found, const CName& name, const Probes& probes, Engine& engine,
                  Context& context) {
  Target& target = engine.target();
  const NameLookup lookup = look_up_names({name}, engine).front();
  if (name.is_header) {
    if (lookup.header.empty()) {
      const Strings others = headers_of_like_name(found.name, target);
      found.refusal = fmt::format(
          "{} has no header {} that a module can include{}{}", target.kernel().release, found.name,
          others.empty() ? "" : "\nwith the same file name: ", join(others, ", "));
      return;
    }
    found.header = lookup.header;
    return add_shadows(found, found.header, target.toolchain());
  }
  if (!lookup.lacking.empty()) {
    const Declaration& type = lookup.lacking.front();
    found.refusal = fmt::format("in {}, {} has no member {}\n{}:{}: {}", target.kernel().release,
                                name.subject, name.member, type.file, type.line, type.text);
    return;
  }
  found.declarations = lookup.declarations;
  if (name.member.empty()) add_export(found, found.name, true, target);
  if (found.declarations.empty()) {
    if (found.exported.entry != nullptr) return;
    if (!lookup.doubt.empty())
      throw broken("cannot tell whether a header declares {}: {}", found.name, lookup.doubt);
    const std::string probe =
        name.is_export ? "" : probe_behind_prefix(found.name, probes, context.console);
    if (probe.empty()) {
      found.refusal = unknown_name(name.subject, probes, engine, context.runner);
      return;
    }
    found = {.name = probe};
    return explain_probe(found, *probe_named(probe, probes), probes, engine);
  }
  found.header = target.toolchain().header_name(found.declarations[0].file);
  // For a macro around a function, the function is what a module links to.
  if (found.exported.entry == nullptr && name.member.empty())
    add_export(found, found.declarations.back().name, true, target);
}

// The header or the name that the target lacks, if that is why the probe says no. If it is only in
// another header, that is noted in `found`.
std::optional<CName> missing_subject(Explanation& found, const Probe& probe, Engine& engine) {
  if (probe.user || probe.own_stack ||
      found.result->answer != (probe.negated ? Answer::yes : Answer::no))
    return std::nullopt;
  for (const auto& header : probe.own_includes) {
    if (!engine.target().toolchain().find_header(header)) return CName{header, "", true};
  }
  const std::array methods = {Method::header, Method::check, Method::function, Method::exported};
  if (!has(methods, probe.method()) ||
      !std::ranges::all_of(found.declarations, &Declaration::lacks_member))
    return std::nullopt;
  CName name;
  try {
    name = parse_name(CName{probe.subject, probe.member}.text());
  } catch (const Error&) {
    return std::nullopt;  // The subject is an expression.
  }
  const NameLookup lookup = look_up_names({name}, engine).front();
  if (!lookup.declarations.empty() && lookup.spellings[0] == name.subject &&
      probe.method() != Method::exported &&
      engine.declarations({{includes_of(probe), name.subject}}).front().empty())
    found.elsewhere = engine.target().toolchain().header_name(lookup.declarations[0].file);
  return lookup.is_found() || !lookup.doubt.empty() ? std::optional<CName>() : name;
}

std::optional<Former> former_in(const CName& name, Target& older, Engine& engine,
                                Context& context) {
  Engine before(older, {}, context);
  const NameLookup was = look_up_names({name}, before).front();
  if (!was.is_found()) return std::nullopt;
  return Former{name.text(), older.kernel().release,
                name.is_header ? with_origins({{name.subject, was.header}}, &older.stack())
                               : was.declarations,
                guess_successor(name, before, engine)};
}

// The newest installed kernel of each series before the target, newest first, and only a few.
std::vector<fs::path> older_installed_kernels(const Kernel& kernel) {
  constexpr size_t kMostKernels = 3;
  Strings unreadable;
  std::vector<fs::path> trees = installed_kernels(&unreadable);
  std::ranges::reverse(trees);
  std::vector<fs::path> found;
  for (const auto& tree : trees) {
    const std::string release = release_of_tree(tree);
    if (found.size() < kMostKernels && is_older(release, kernel.release) &&
        (found.empty() || !are_of_one_series(release, release_of_tree(found.back()))))
      found.push_back(tree);
  }
  return found;
}

std::optional<Former> former_in_installed(const CName& name, TargetOptions options, Engine& engine,
                                          Context& context) {
  const Kernel& kernel = engine.target().kernel();
  for (const auto& tree : older_installed_kernels(kernel)) {
    options.linux_tree = tree;
    try {
      Target older(options, context);
      if (older.kernel().arch() != kernel.arch()) continue;
      if (auto former = former_in(name, older, engine, context)) return former;
    } catch (const Error& error) {
      // The user did not ask for this kernel, so its faults must not change the outcome.
      context.console.notice(fmt::format("{} was not searched for {}: {}", tree.string(),
                                         name.text(), first_line(error.what())));
    }
  }
  return std::nullopt;
}

}  // namespace

Explanation explain(const std::string& typed, const Probes& probes, Engine& engine,
                    TargetOptions older, Context& context) {
  if (trim(typed).empty()) throw bad_input("the name to explain is empty");
  const CName name = parse_name(typed);
  // An OFED is built for one kernel, so the older one is read with its own RDMA stack.
  older.o2ib = engine.target().stack().off ? "no" : "kernel";
  std::optional<Target> named;
  if (!older.linux_tree.empty()) named.emplace(older, context);
  Explanation found{.name = name.text()};
  if (const Probe* probe = name.is_export ? nullptr : probe_named(found.name, probes)) {
    explain_probe(found, *probe, probes, engine);
  } else {
    explain_name(found, name, probes, engine, context);
  }
  std::optional<CName> missing;
  if (!found.refusal.empty()) missing = name;
  if (found.result) missing = missing_subject(found, *probe_named(found.name, probes), engine);
  if (missing) {
    found.former = named ? former_in(*missing, *named, engine, context)
                         : former_in_installed(*missing, older, engine, context);
  }
  if (missing && named && !found.former) {
    context.console.notice(
        fmt::format("{} has no {} either", named->kernel().release, missing->text()));
  }
  if (!found.refusal.empty() && !found.former) {
    const char* hint =
        "\nfor a guess at what replaced it, name a kernel that has it with --old-linux";
    throw bad_input("{}{}", found.refusal, named ? "" : hint);
  }
  for (const auto& declaration : found.declarations) {
    if (declaration.origin != Origin::system)
      add_shadows(found, declaration.file, engine.target().toolchain());
  }

  found.target = engine.describe_target();
  return found;
}

}  // namespace kfeat
