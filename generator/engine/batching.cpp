#include "engine/batching.hpp"

#include "engine/forecast.hpp"

namespace kfeat {
namespace {

// Below this many checks a second parse of the headers costs more than a second core saves.
constexpr size_t kChecksWorthACore = 400;

}  // namespace

// A yes needs a file without errors. With a core to spare, the checks that look like failing get a
// file of their own, and the others then need no second parse.
std::vector<Batch> Batcher::divide(std::vector<Query> queries, size_t cores,
                                   Knowledge known) const {
  std::vector<Query> likely;
  std::vector<Query> unlikely;
  for (auto& query : queries) {
    const bool apart =
        known.index != nullptr && cores > 1 && !likely_to_compile(query, *known.index);
    (apart ? unlikely : likely).push_back(std::move(query));
  }
  auto batches = fill(std::move(likely), unlikely.empty() ? cores : cores - 1, known.survey);
  append(batches, fill(std::move(unlikely), 1, known.survey));
  return batches;
}

std::vector<Batch> Batcher::fill(std::vector<Query> queries, size_t cores,
                                 const Survey* survey) const {
  const size_t files = std::min(cores, queries.size() / kChecksWorthACore + 1);
  std::map<size_t, std::vector<Batch>> by_size;
  for (auto& query : queries) {
    const auto limit = limits_.find({query.includes, query.key()});
    const bool alone = !share_ || (survey != nullptr && survey->may_disturb_others(query));
    const size_t size = alone                    ? 1
                        : limit != limits_.end() ? limit->second
                                                 : (queries.size() + files - 1) / files;
    std::vector<Batch>& batches = by_size[size];
    if (batches.empty() || batches.back().size() == size) batches.emplace_back();
    batches.back().push_back(std::move(query));
  }
  // The largest go first, so that the small ones fill the cores at the end.
  std::vector<Batch> all;
  for (auto entry = by_size.rbegin(); entry != by_size.rend(); ++entry)
    append(all, std::move(entry->second));
  return all;
}

}  // namespace kfeat
