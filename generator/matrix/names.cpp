#include "matrix/names.hpp"

#include "drift/name_lookup.hpp"
#include "engine/probe/catalogue.hpp"
#include "matrix/definition.hpp"

namespace kfeat {
namespace {

void add_with_requirements(const Probe& probe, const Probes& all, Probes& needed) {
  if (std::ranges::find(needed, probe.name, &Probe::name) != needed.end()) return;
  needed.push_back(probe);
  for (const auto& name : probe.depends_on())
    add_with_requirements(*probe_named(name, all), all, needed);
}

void add_c_name(Report& report, const CName& c_name, const NameLookup& found, Engine& engine,
                Runner& runner) {
  Target& target = engine.target();
  const std::string name = c_name.text();
  if (c_name.is_header) {
    report.results.push_back(found.header.empty() ? Result::no("there is no such header")
                                                  : Result::yes());
    report.results.back().name = name;
    return;
  }
  const std::vector<Declaration>& declarations = found.declarations;
  const bool has_symvers = c_name.member.empty() && target.uses_symvers() &&
                           is_file(target.kernel().objects / "Module.symvers");
  const auto exports = [&](const std::string& symbol) {
    if (!has_symvers) return false;
    const ExportLookup lookup = target.find_export(symbol, true);
    return lookup.entry != nullptr && lookup.obstacle.empty();
  };
  // For a macro around a function, the function is what a module links to.
  const bool exported =
      exports(name) || (!declarations.empty() && exports(declarations.back().name));
  if (!found.doubt.empty())
    throw broken("cannot tell whether a header declares {}: {}", name, found.doubt);
  const bool present = exported || !declarations.empty();
  Result result{.name = name, .answer = present ? Answer::yes : Answer::no};
  if (declarations.empty()) {
    result.reason = found.lacking.empty() ? "no header declares it"
                                          : fmt::format("{} has no such member", c_name.subject);
  } else {
    Definition definition = read_definition(c_name, found, engine, runner);
    result.value = std::move(definition.value);
    result.define = std::move(definition.tokens);
    result.declarations = std::move(definition.declarations);
  }
  report.results.push_back(std::move(result));
  if ((present || c_name.is_export) && has_symvers) {
    report.results.push_back(
        {.name = export_result_name(name), .answer = exported ? Answer::yes : Answer::no});
  }
}

}  // namespace

std::string export_result_name(const std::string& name) {
  return std::string(kExportOf) + name;
}

Report answer_names(const Strings& names, const Probes& probes, Engine& engine, Runner& runner) {
  if (names.empty()) return engine.run(probes);
  Probes needed;
  std::vector<CName> c_names;
  for (const auto& name : names) {
    const Probe* probe = probe_named(name, probes);
    probe != nullptr ? add_with_requirements(*probe, probes, needed)
                     : c_names.push_back(parse_name(name));
  }
  // Even with no probe, this proves that the tree and the compiler work.
  Report report = engine.run(order_probes(needed));
  if (c_names.empty()) return report;
  const std::vector<NameLookup> found = look_up_names(c_names, engine);
  for (size_t i = 0; i < c_names.size(); ++i)
    add_c_name(report, c_names[i], found[i], engine, runner);
  return report;
}

}  // namespace kfeat
