#include "engine/query/query_cache.hpp"

#include "base/support/record.hpp"
#include "engine/query/results.hpp"

namespace kfeat {
namespace {

// An entry that has gathered this many results, over many edits of a pack, starts afresh.
constexpr size_t kMaxResults = 100000;

}  // namespace

Strings QueryCache::cache_key(const Strings& includes) const {
  return {"results", toolchain_.identity, to_record(includes)};
}

QueryCache::Entry& QueryCache::entry_for(const Strings& includes) {
  const auto [found, added] = entries_.try_emplace(includes);
  Entry& entry = found->second;
  if (auto stored = added ? cache_.load(cache_key(includes)) : std::nullopt) {
    for (std::string_view record = stored->value; !record.empty();)
      decode(record, entry.results[std::string(take_field(record))]);
    finder_.add_inputs(entry.dependencies, stored->inputs);
    entry.files_known = true;
    if (entry.results.size() > kMaxResults) entry = {};
  }
  return entry;
}

const QueryResult* QueryCache::find(const Query& query) {
  const auto& results = entry_for(includes_of(query)).results;
  const auto found = results.find(key_of(query));
  return found == results.end() ? nullptr : &found->second;
}

const QueryResult& QueryCache::add(const Query& query, QueryResult result) {
  Entry& entry = entry_for(includes_of(query));
  const auto [stored, added] = entry.results.emplace(key_of(query), std::move(result));
  entry.changed = true;
  added_ += added ? 1 : 0;
  return stored->second;
}

const QueryResult& QueryCache::add_for_this_run(const Query& query, QueryResult result) {
  Entry& entry = entry_for(includes_of(query));
  entry.unsaved.insert(key_of(query));
  ++added_;
  return entry.results.emplace(key_of(query), std::move(result)).first->second;
}

void QueryCache::add_compile(const Strings& includes, const Compiled& compiled,
                             const Precompiled* header, const ProgramQuery* program) {
  Entry& entry = entry_for(includes);
  entry.files_known = entry.files_known || compiled.dependencies;
  HeaderDependencies& dependencies = entry.dependencies;
  const fs::path folder = program != nullptr ? program->folder : fs::path();
  finder_.add_files(dependencies, files_read(compiled, toolchain_));
  if (header != nullptr) finder_.add_files(dependencies, header->dependencies);
  finder_.add_lookups(dependencies, compiled.diagnostics.missing, folder);
  if (program != nullptr) finder_.add_text(dependencies, program->text, folder);
  if (!compiled.dependencies && compiled.succeeded) dependencies.unknown = true;
}

void QueryCache::add_inputs(const Strings& includes, const Inputs& inputs) {
  cache_.fingerprint(inputs);
  finder_.add_inputs(entry_for(includes).dependencies, inputs);
}

bool QueryCache::may_silence_calls(const Strings& includes) {
  const HeaderDependencies& dependencies = entry_for(includes).dependencies;
  return dependencies.files.empty() || dependencies.may_silence_calls;
}

bool QueryCache::may_poison_names(const Strings& includes) {
  return entry_for(includes).dependencies.may_poison_names;
}

void QueryCache::save() {
  bool in_batch = false;
  for (auto& [includes, entry] : entries_) {
    if (!cache_.enabled() || !std::exchange(entry.changed, false) || entry.dependencies.unknown ||
        !entry.files_known)
      continue;
    CacheEntry stored{finder_.all_inputs(entry.dependencies), ""};
    for (const auto& [key, result] : entry.results) {
      if (entry.unsaved.contains(key)) continue;
      append_field(stored.value, key);
      encode(stored.value, result);
    }
    cache_.store(cache_key(includes), stored, std::exchange(in_batch, true));
  }
}

}  // namespace kfeat
