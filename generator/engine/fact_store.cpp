#include "engine/fact_store.hpp"

#include "support/record.hpp"

namespace kfeat {
namespace {

// An entry that has gathered the facts of many edits of a pack starts afresh.
constexpr size_t kMaxFacts = 100000;

}  // namespace

Strings FactStore::key(const Strings& includes) const {
  return {"facts", toolchain_.identity, pack_record(includes)};
}

FactStore::Scope& FactStore::scope(const Strings& includes) {
  const auto [found, added] = scopes_.try_emplace(includes);
  Scope& scope = found->second;
  if (!added || cache_ == nullptr) return scope;
  if (auto entry = cache_->load(key(includes))) {
    const auto fields = record_fields(entry->value);
    if (fields.size() > 2 * kMaxFacts) return scope;
    scope.facts.reserve(fields.size());
    for (size_t i = 0; i + 1 < fields.size(); i += 2)
      scope.facts.emplace(fields[i], deserialize_fact(fields[i + 1]));
    scope.inputs = std::move(entry->inputs);
  }
  return scope;
}

const Fact* FactStore::find(const Query& query) {
  const auto& facts = scope(query.includes).facts;
  const auto found = facts.find(query.key());
  return found == facts.end() ? nullptr : &found->second;
}

const Fact& FactStore::add(const Query& query, Fact fact) {
  Scope& owner = scope(query.includes);
  owner.changed = true;
  return owner.facts.emplace(query.key(), std::move(fact)).first->second;
}

void FactStore::add_files(const Strings& includes, const Strings& files) {
  if (cache_ == nullptr) return;
  // Examined now, while compilers run on other cores, they cost nothing at the end.
  Scope& owner = scope(includes);
  for (const auto& file : files) {
    if (!owner.new_files.insert(file).second) continue;
    const auto [header, added] = lookups_by_file_.try_emplace(file);
    if (added) header->second = hidden_lookups(try_read(file).value_or(""));
    Inputs inputs;
    for (const auto& name : names_of(file)) watch_lookup(inputs, name, "");
    inputs.content(file);
    add_inputs(owner, std::move(inputs));
    add_lookups(includes, header->second, fs::path(file).parent_path());
  }
}

void FactStore::add_lookups(const Strings& includes, const Lookups& lookups,
                            const fs::path& folder) {
  if (cache_ == nullptr) return;
  Scope& owner = scope(includes);
  Inputs inputs;
  for (const auto& name : lookups.names) watch_lookup(inputs, name, folder);
  add_inputs(owner, std::move(inputs));
  if (lookups.computed_include && !folder.empty()) owner.computing_folders.insert(folder);
  if (lookups.computed_test) distrust(includes);
}

// Their state is taken at once, so that the cache can tell if it changes before the run ends.
void FactStore::add_inputs(Scope& owner, Inputs inputs) {
  cache_->fingerprint(inputs);
  owner.inputs.names.merge(inputs.names);
}

// The names by which an #include may have found the file.
Strings FactStore::names_of(const std::string& file) const {
  Strings names;
  for (const auto* dirs : {&toolchain_.quote_dirs, &toolchain_.include_dirs}) {
    for (const auto& dir : *dirs) {
      if (file.starts_with(dir.native() + "/"))
        names.push_back(file.substr(dir.native().size() + 1));
    }
  }
  return names;
}

// Watches every place that could supply the header.
void FactStore::watch_lookup(Inputs& inputs, const std::string& name, const fs::path& folder) {
  if (name.starts_with('/')) return inputs.presence(name);
  if (!folder.empty()) watch_place(inputs, folder, name);
  for (const auto* dirs : {&toolchain_.quote_dirs, &toolchain_.include_dirs}) {
    for (const auto& dir : *dirs) watch_place(inputs, dir, name);
  }
}

// A missing folder stands for all below it.
void FactStore::watch_place(Inputs& inputs, const std::string& folder, const std::string& name) {
  std::string path = folder + "/" + name;
  for (size_t end = folder.size(); end != std::string::npos; end = path.find('/', end + 1)) {
    const auto [known, added] = is_folder_.try_emplace(path.substr(0, end));
    if (added) known->second = is_folder(known->first);
    if (!known->second) path.resize(end);
  }
  inputs.presence(path);
}

void FactStore::save() {
  for (auto& [includes, scope] : scopes_) {
    if (cache_ == nullptr || !scope.changed || scope.distrusted) continue;
    CacheEntry entry{scope.inputs, ""};
    // Any file that was read may be the one that a computed #include named.
    for (const auto& folder : scope.computing_folders) {
      for (const auto& file : scope.new_files) {
        for (const auto& name : names_of(file)) watch_place(entry.inputs, folder, name);
      }
    }
    for (const auto& [name, fact] : scope.facts)
      entry.value += pack_record({name, serialize(fact)});
    cache_->store(key(includes), entry);
    scope.changed = false;
  }
}

}  // namespace kfeat
