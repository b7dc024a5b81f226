#include "drift/name_lookup.hpp"

#include "drift/header_search.hpp"
#include "engine/probe/catalogue.hpp"

namespace kfeat {
namespace {

Strings spellings_of(const std::string& name) {
  if (!is_identifier(name)) return {name};
  return {name, "struct " + name, "union " + name, "enum " + name};
}

}  // namespace

std::string plain_name(const std::string& typed) {
  return join(words(typed.ends_with("()") ? typed.substr(0, typed.size() - 2) : typed), " ");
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

std::map<std::string, NameLookup> look_up_names(const Strings& names, Engine& engine) {
  const Strings includes = usual_includes(engine.target());
  std::vector<DeclarationQuery> queries;
  Strings asked_for;
  for (const auto& name : names) {
    for (const auto& spelling : spellings_of(name)) {
      queries.push_back({includes, spelling});
      asked_for.push_back(name);
    }
  }
  std::map<std::string, NameLookup> found;
  const auto nearby = engine.declarations(queries);
  for (size_t i = 0; i < queries.size(); ++i) append(found[asked_for[i]].declarations, nearby[i]);

  Strings missing;
  for (size_t i = 0; i < queries.size(); ++i) {
    if (found[asked_for[i]].declarations.empty()) append_new(missing, queries[i].name);
  }
  const auto homes = find_declaring_headers(missing, engine, &queries);
  for (auto& [name, lookup] : found) {
    if (!lookup.declarations.empty()) continue;
    const Strings spellings = spellings_of(name);
    for (const auto& spelling : spellings) {
      if (homes.contains(spelling)) append(lookup.declarations, homes.at(spelling).declarations);
    }
    for (const auto& query : queries) {
      if (lookup.declarations.empty() && lookup.doubt.empty() && has(spellings, query.name))
        lookup.doubt = engine.declaration_error(query);
    }
  }
  return found;
}

}  // namespace kfeat
