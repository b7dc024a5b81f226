#include "drift/name_lookup.hpp"

#include "base/ctext/tokens.hpp"
#include "drift/header_search.hpp"
#include "engine/probe/catalogue.hpp"

namespace kfeat {
namespace {

Strings spellings_of(const std::string& name) {
  if (!is_identifier(name)) return {name};
  return {name, "struct " + name, "union " + name, "enum " + name};
}

bool is_header_name(const std::string& name) {
  const auto fits = [](char c) { return is_identifier_char(c) || contains("/.+-", {&c, 1}); };
  return name.ends_with(".h") && name[0] != '/' && !contains(name, "..") &&
         std::ranges::all_of(name, fits);
}

void add_found(NameLookup& lookup, const std::string& spelling, const Strings& includes,
               const std::vector<Declaration>& declarations) {
  // All of a name's declarations must be in reach of one list of includes.
  if (declarations.empty() || (!lookup.includes.empty() && lookup.includes != includes)) return;
  lookup.includes = includes;
  append(lookup.declarations, declarations);
  lookup.spellings.resize(lookup.declarations.size(), spelling);
}

// Replaces the declarations of a type with that of its member.
void narrow_to_member(NameLookup& lookup, const std::string& member, Engine& engine) {
  if (lookup.declarations.empty()) return;
  // Where a function and a struct share a name, the struct is the last.
  const std::string type = lookup.spellings.back();
  lookup.member = member;
  auto found = engine.declarations({{lookup.includes, type, member}}).front();
  // A macro may stand for a path, as sk_family does for __sk_common.skc_family.
  for (Strings followed = {type};
       !found.empty() && found[0].text.starts_with('#') && !has(followed, found[0].name);) {
    followed.push_back(found[0].name);
    const Tokens macro = c_tokens(found[0].text);
    std::string path;
    for (size_t i = 3; i < macro.size(); ++i) path += macro[i] == "\\" ? "" : macro[i];
    Strings steps;
    for (const auto step : split(lookup.member, '.'))
      steps.emplace_back(step == found[0].name ? path : step);
    lookup.member = join(steps, ".");
    found.clear();
    if (is_identifier(path.substr(0, 1)))
      found = engine.declarations({{lookup.includes, type, lookup.member}}).front();
  }
  lookup.declarations.clear();
  lookup.spellings = {type};
  if (found.empty() || (found[0].text.starts_with('#') && found[0].name == type)) return;
  (found[0].lacks_member ? lookup.lacking : lookup.declarations) = found;
}

}  // namespace

CName parse_name(const std::string& typed) {
  std::string text = join(words(typed), " ");
  if (text.ends_with("()")) text.resize(text.size() - 2);
  if (text.starts_with('<') && text.ends_with('>')) text = text.substr(1, text.size() - 2);
  if (is_header_name(text)) return {.subject = text, .is_header = true};
  CName name{.is_export = text.starts_with(kExportOf)};
  if (name.is_export) text.erase(0, kExportOf.size());
  const size_t dot = text.find('.');
  name.subject = text.substr(0, dot);
  if (dot != std::string::npos) name.member = text.substr(dot + 1);
  const Strings parts = words(name.subject);
  const bool is_tagged = parts.size() == 2 && is_tag_keyword(parts[0]) && is_identifier(parts[1]);
  const bool has_path =
      !name.member.empty() && std::ranges::all_of(split(name.member, '.'), is_identifier);
  if (name.is_export ? !is_identifier(text)
                     : (!is_identifier(name.subject) && !is_tagged) ||
                           (dot != std::string::npos && !has_path)) {
    throw bad_input(
        "'{}' is neither a probe nor a C name such as rdma_reject, 'struct ib_qp', "
        "'struct ib_qp.qp_num' or rdma/ib_verbs.h",
        printable(typed));
  }
  return name;
}

std::string without_prefix(const std::string& name, const std::string& prefix,
                           const Probes& probes) {
  const bool is_macro =
      name.starts_with(prefix) && probe_named(name.substr(prefix.size()), probes) != nullptr;
  return is_macro ? name.substr(prefix.size()) : name;
}

std::string probe_behind_prefix(const std::string& name, const Probes& probes, Console& console) {
  // An option that is switched off is declared nowhere, and is still the kernel's own name.
  if (!is_identifier(name) || name.starts_with("CONFIG_")) return "";
  for (size_t size = 1; size < name.size(); ++size) {
    if (probe_named(name.substr(size), probes) == nullptr) continue;
    console.notice(
        fmt::format("no header declares {}, so it is read as the probe {} with --prefix {}", name,
                    name.substr(size), name.substr(0, size)));
    return name.substr(size);
  }
  return "";
}

const Probe* probe_named(const std::string& name, const Probes& probes) {
  for (const Probes* list : {&probes, &builtin_probes()}) {
    const auto found = std::ranges::find(*list, name, &Probe::name);
    if (found != list->end()) return &*found;
  }
  return nullptr;
}

Strings usual_includes(Target& target) {
  Strings includes = {"linux/module.h"};
  for (const auto& header : core_rdma_headers()) {
    if (!target.stack().off && target.toolchain().find_header(header)) includes.push_back(header);
  }
  return includes;
}

std::vector<NameLookup> look_up_names(const std::vector<CName>& names, Engine& engine) {
  Target& target = engine.target();
  const Strings includes = usual_includes(target);
  std::vector<NameLookup> found(names.size());
  std::vector<DeclarationQuery> queries;
  std::vector<NameLookup*> asked_for;
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string& subject = names[i].subject;
    if (names[i].is_header) {
      if (!target.hides_header(subject))
        found[i].header = target.toolchain().find_header(subject).value_or("");
      continue;
    }
    for (const auto& spelling : spellings_of(subject)) {
      queries.push_back({includes, spelling});
      asked_for.push_back(&found[i]);
    }
  }
  const auto nearby = engine.declarations(queries);
  for (size_t i = 0; i < queries.size(); ++i)
    add_found(*asked_for[i], queries[i].name, includes, nearby[i]);

  Strings missing;
  for (size_t i = 0; i < queries.size(); ++i) {
    if (asked_for[i]->declarations.empty()) append_new(missing, queries[i].name);
  }
  const auto homes = find_declaring_headers(missing, engine, &queries);
  for (size_t i = 0; i < names.size(); ++i) {
    NameLookup& lookup = found[i];
    const bool is_missing = lookup.declarations.empty() && !names[i].is_header;
    const Strings spellings = is_missing ? spellings_of(names[i].subject) : Strings();
    for (const auto& spelling : spellings) {
      if (const auto home = homes.find(spelling); home != homes.end())
        add_found(lookup, spelling, home->second.includes, home->second.declarations);
    }
    for (const auto& query : queries) {
      if (lookup.declarations.empty() && lookup.doubt.empty() && has(spellings, query.name))
        lookup.doubt = engine.declaration_error(query);
    }
    if (!names[i].member.empty()) narrow_to_member(lookup, names[i].member, engine);
  }
  return found;
}

}  // namespace kfeat
