#include "engine/fact_store.hpp"

#include "support/record.hpp"

namespace kfeat {
namespace {

// An entry that has gathered the facts of many edits of a pack starts afresh.
constexpr size_t kMaxFacts = 100000;

}  // namespace

Strings hidden_lookups(std::string_view text) {
  Strings names;
  constexpr std::string_view kWord = "include";
  for (size_t at = 0; (at = text.find(kWord, at)) != std::string_view::npos; at += kWord.size()) {
    const std::string_view line = text.substr(at, text.find('\n', at) - at);
    const size_t open = line.find_first_not_of("_next( \t", kWord.size());
    if (open == std::string_view::npos) continue;
    const bool tested = text.substr(0, at).ends_with("__has_");
    if (line[open] != '"' && !(tested && line[open] == '<')) continue;
    const size_t close = line.find_first_of("\">", open + 1);
    if (close != std::string_view::npos)
      names.emplace_back(line.substr(open + 1, close - open - 1));
  }
  return names;
}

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
    if (owner.new_files.insert(file).second) inputs_of_file(file);
  }
}

void FactStore::add_lookups(const Strings& includes, const Strings& names, const fs::path& folder) {
  if (cache_ == nullptr) return;
  for (const auto& name : names) watch_lookup(scope(includes).inputs, name, folder);
}

// Watches every place that could supply the header. A missing folder stands for all below it.
void FactStore::watch_lookup(Inputs& inputs, const std::string& name, const fs::path& folder) {
  if (!folder.empty()) inputs.presence(folder / name);
  for (const auto& dir : toolchain_.include_dirs) {
    std::string path = dir.native() + "/" + name;
    for (size_t end = dir.native().size(); end != std::string::npos;
         end = path.find('/', end + 1)) {
      const auto [known, added] = is_folder_.try_emplace(path.substr(0, end));
      if (added) known->second = is_folder(known->first);
      if (!known->second) path.resize(end);
    }
    inputs.presence(path);
  }
}

const Inputs& FactStore::inputs_of_file(const std::string& file) {
  const auto [found, added] = by_file_.try_emplace(file);
  Inputs& inputs = found->second;
  if (!added) return inputs;
  for (const auto& dir : toolchain_.include_dirs) {
    if (is_within(file, dir)) watch_lookup(inputs, file.substr(dir.native().size() + 1), "");
  }
  inputs.content(file);
  for (const auto& name : hidden_lookups(try_read(file).value_or(""))) {
    watch_lookup(inputs, name, fs::path(file).parent_path());
  }
  cache_->fingerprint(inputs);
  return inputs;
}

void FactStore::save() {
  for (auto& [includes, scope] : scopes_) {
    if (cache_ == nullptr || !scope.changed) continue;
    CacheEntry entry{scope.inputs, ""};
    for (const auto& file : scope.new_files) {
      const auto& names = inputs_of_file(file).names;
      entry.inputs.names.insert(names.begin(), names.end());
    }
    for (const auto& [name, fact] : scope.facts)
      entry.value += pack_record({name, serialize(fact)});
    cache_->store(key(includes), entry);
    scope.changed = false;
  }
}

}  // namespace kfeat
