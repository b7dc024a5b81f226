#include "drift/explain.hpp"

#include "drift/header_search.hpp"
#include "engine/declarations.hpp"
#include "engine/snippets.hpp"
#include "engine/source.hpp"
#include "probe/catalogue.hpp"
#include "support/error.hpp"
#include "support/shell.hpp"

namespace kfeat {
namespace {

const Probe* find_probe(const Probes& probes, const std::string& name) {
  for (const Probes* list : {&probes, &builtin_probes()}) {
    const auto found =
        std::find_if(list->begin(), list->end(), [&](const Probe& p) { return p.name == name; });
    if (found != list->end()) return &*found;
  }
  return nullptr;
}

// Lists what `probe` depends on, and gathers those probes. A probe met twice is opened once.
void walk(const Probe& probe, const Probes& all, int depth, std::vector<Link>& chain,
          Probes& needed) {
  needed.push_back(probe);
  for (const auto* list : {&probe.requirements, &probe.operands}) {
    for (const auto& condition : *list) {
      chain.push_back({depth, condition.spelling()});
      if (std::none_of(needed.begin(), needed.end(),
                       [&](const Probe& p) { return p.name == condition.name; })) {
        walk(*find_probe(all, condition.name), all, depth + 1, chain, needed);
      }
    }
  }
}

// A snippet that compiles just when the answer is yes. The engine needs none for a macro, and
// reads a function's parameters from its type; a person is better served by a call.
Query showcase(const Probe& probe, const Result& result) {
  if (probe.kind == Kind::header)
    return includes_query(probe.user ? Strings{probe.subject}
                                     : Strings{"linux/module.h", probe.subject});
  Query query = main_query(probe);
  query.text = statements_of(query);
  query.condition.clear();
  query.needs.clear();
  if (query.ask == Ask::program) return query;
  query.harvest = Harvest::nothing;
  const bool callable = probe.kind == Kind::function || probe.kind == Kind::function_args ||
                        probe.kind == Kind::arity;
  if (probe.kind == Kind::function_args && result.answer == Answer::no) {
    query.text = fmt::format("{}({});", probe.subject,
                             join(Strings(static_cast<size_t>(probe.args), "0"), ", "));
  } else if (callable && result.answer == Answer::yes) {
    query.text = fmt::format("#ifndef {}\n{}\n#endif", probe.subject, query.text);
  } else {
    query.text += " ";  // so that it is not taken for the query that needed no compile
  }
  return query;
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

void add_evidence(Explanation& found, const Probe& probe, Target& target, Engine& engine) {
  const Result& result = *found.result;
  if (probe.kind == Kind::all || probe.kind == Kind::any || probe.kind == Kind::modalias) return;
  if (probe.kind == Kind::kconfig) {
    found.command = shell_join(
        {"grep", "-E", "^" + probe.subject + "=[ym]$", target.kernel().objects / ".config"});
    return;
  }
  if (probe.kind == Kind::exported) {
    add_export(found, probe.subject, probe.gpl, target);
    const auto& ofed = target.stack().ofed;
    const bool in_ofed = ofed && (found.exported.from_ofed || !found.exported.obstacle.empty());
    found.command =
        shell_join({"grep", "-w", probe.subject,
                    in_ofed ? ofed->symvers() : target.kernel().objects / "Module.symvers"});
    return;
  }
  const Query query = showcase(probe, result);
  found.snippet = std::string(trim(include_lines(query.includes) + query.text));
  if (result.answer == Answer::skipped || (probe.kind == Kind::gate && target.stack().off)) return;
  const Toolchain& toolchain = engine.facts(probe).compiler().toolchain();
  found.command = engine.facts(probe).compiler().repeat_command(query);
  if (probe.kind == Kind::header) {
    found.header = toolchain.find_header(probe.subject).value_or("");
    add_shadows(found, found.header, toolchain);
  }
  if (result.answer == Answer::yes) return;
  found.diagnostic = result.diagnostic;
  if (!found.diagnostic.starts_with("probe.c") &&
      (query.ask != Ask::program || found.diagnostic.empty())) {
    engine.settle([&] { found.diagnostic = engine.facts(probe).need(query).diagnostic; });
  }
}

void explain_probe(Explanation& found, const Probe& probe, const Probes& probes, Target& target,
                   Engine& engine) {
  Probes needed;
  walk(probe, probes, 0, found.chain, needed);
  engine.thorough = true;
  const Report report = engine.run(order_probes(needed));
  for (auto& link : found.chain) {
    const bool negated = link.condition.starts_with('!');
    const Result& other = *report.find(link.condition.substr(negated ? 1 : 0));
    link.answer = other.shown();
    link.reason = other.reason;
    link.met = other.answer == (negated ? Answer::no : Answer::yes);
  }
  found.result = *report.find(probe.name);
  found.defined = probe.place;
  found.declarations = found.result->declarations;
  add_evidence(found, probe, target, engine);
}

[[noreturn]] void refuse_name(const std::string& name, const Strings& includes,
                              const Probes& probes, Target& target, Engine& engine) {
  Strings known;
  for (const Probes* list : {&probes, &builtin_probes()}) {
    for (const auto& probe : *list) known.push_back(probe.name);
  }
  if (target.uses_symvers() && is_file(target.kernel().objects / "Module.symvers")) {
    append(known, target.kernel_symvers().symbols());
  }
  engine.facts().compiler().submit(
      {include_lines(includes), Stage::preprocess, {"-dD"}}, [&](const Compiled& compiled) {
        const Preprocessed unit(try_read(compiled.output).value_or(""));
        for (const auto& entry : unit.declared) known.push_back(entry.first);
        for (const auto& entry : unit.macros) known.emplace_back(entry.first);
      });
  engine.facts().run_round();
  const Strings close = nearest(name, known, 5);
  throw bad_input("{} is no probe, and {} neither declares nor exports it{}{}", name,
                  target.kernel().release,
                  close.empty() ? "" : "\nthe nearest names: ", join(close, ", "));
}

void explain_name(Explanation& found, const Probes& probes, Target& target, Engine& engine) {
  Strings includes = {"linux/module.h"};
  for (const auto& header : gate_headers()) {
    if (!target.stack().off && target.toolchain().find_header(header)) includes.push_back(header);
  }
  Strings spellings = {found.name};
  if (is_identifier(found.name))
    append(spellings, {"struct " + found.name, "union " + found.name, "enum " + found.name});
  engine.settle([&] {
    found.declarations.clear();
    for (const auto& name : spellings) engine.facts().want(declaration_query(includes, name));
    for (const auto& name : spellings)
      append(found.declarations, engine.declarations(declaration_query(includes, name)));
  });
  if (found.declarations.empty()) {
    for (const auto& entry : find_homes(spellings, target, engine))
      append(found.declarations, entry.second.declarations);
  }
  add_export(found, found.name, true, target);
  if (found.declarations.empty()) {
    if (found.exported.entry == nullptr) refuse_name(found.name, includes, probes, target, engine);
    return;
  }
  found.header = target.toolchain().header_name(found.declarations[0].file);
  // For a macro around a function, the function is what a module links to.
  if (found.exported.entry == nullptr)
    add_export(found, found.declarations.back().name, true, target);
}

}  // namespace

Explanation explain(const std::string& name, const Probes& probes, Target& target, Engine& engine) {
  Explanation found{
      .name = join(words(name.ends_with("()") ? name.substr(0, name.size() - 2) : name), " ")};
  if (found.name.empty()) throw bad_input("the name to explain is empty");
  if (const Probe* probe = find_probe(probes, found.name)) {
    explain_probe(found, *probe, probes, target, engine);
  } else {
    explain_name(found, probes, target, engine);
  }
  for (const auto& declaration : found.declarations) {
    if (declaration.origin != "system") add_shadows(found, declaration.file, target.toolchain());
  }
  engine.save();
  found.target = engine.describe_target();
  return found;
}

}  // namespace kfeat
