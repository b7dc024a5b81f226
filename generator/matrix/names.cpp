#include "matrix/names.hpp"

#include "base/ctext/tokens.hpp"
#include "drift/name_lookup.hpp"
#include "engine/probe/catalogue.hpp"

namespace kfeat {
namespace {

void add_with_requirements(const Probe& probe, const Probes& all, Probes& needed) {
  if (std::ranges::find(needed, probe.name, &Probe::name) != needed.end()) return;
  needed.push_back(probe);
  for (const auto& name : probe.depends_on())
    add_with_requirements(*probe_named(name, all), all, needed);
}

// A long type is quoted only in part, and a change in the rest of it must not go unseen.
void restore_whole_text(Declaration& declaration) {
  constexpr std::string_view kCut = "\n\t...";
  if (!declaration.text.ends_with(kCut) || declaration.text.starts_with('#')) return;
  const std::string header = try_read(declaration.file).value_or("");
  const size_t start = header.find(declaration.text.substr(0, declaration.text.rfind(kCut)));
  if (start == std::string::npos) return;
  const std::string_view rest = std::string_view(header).substr(start);
  const Tokens tokens = c_tokens(rest);
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i] == ";") {
      declaration.text = std::string(rest.begin(), tokens[i].end());
      return;
    }
    if (tokens[i] == "{") i = closing_bracket(tokens, i);
  }
}

void add_c_name(Report& report, const std::string& name, NameLookup found, Target& target) {
  std::vector<Declaration>& declarations = found.declarations;
  const bool has_symvers =
      target.uses_symvers() && is_file(target.kernel().objects / "Module.symvers");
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
  std::ranges::for_each(declarations, restore_whole_text);
  report.results.push_back({.name = name,
                            .answer = present ? Answer::yes : Answer::no,
                            .reason = declarations.empty() ? "no header declares it" : "",
                            .declarations = std::move(declarations)});
  if (present && has_symvers) {
    report.results.push_back(
        {.name = export_result_name(name), .answer = exported ? Answer::yes : Answer::no});
  }
}

}  // namespace

std::string export_result_name(const std::string& name) {
  return "the export of " + name;
}

Report answer_names(const Strings& names, const Probes& probes, Engine& engine) {
  if (names.empty()) return engine.run(probes);
  Probes needed;
  Strings c_names;
  for (const auto& name : names) {
    const Probe* probe = probe_named(name, probes);
    probe != nullptr ? add_with_requirements(*probe, probes, needed) : c_names.push_back(name);
  }
  // Even with no probe, this proves that the tree and the compiler work.
  Report report = engine.run(order_probes(needed));
  if (c_names.empty()) return report;
  for (auto& [name, found] : look_up_names(c_names, engine))
    add_c_name(report, name, std::move(found), engine.target());
  return report;
}

}  // namespace kfeat
