#include "engine/query/batching.hpp"

#include <map>

#include "base/support/text.hpp"

namespace kfeat {
namespace {

using Positions = std::vector<size_t>;

// Below this many checks a second parse of the headers costs more than a second core saves.
constexpr size_t kChecksWorthACore = 400;

std::vector<Positions> fill_files(const Positions& chosen, const std::vector<BatchItem>& items,
                                  size_t cores) {
  const size_t count = std::min(cores, chosen.size() / kChecksWorthACore + 1);
  // The largest files go first, so that the small ones fill the cores at the end.
  std::map<size_t, std::vector<Positions>, std::greater<>> by_size;
  for (const size_t at : chosen) {
    const size_t size = items[at].limit > 0 ? items[at].limit : (chosen.size() + count - 1) / count;
    std::vector<Positions>& files = by_size[size];
    if (files.empty() || files.back().size() == size) files.emplace_back();
    files.back().push_back(at);
  }
  std::vector<Positions> all;
  for (auto& entry : by_size) append(all, std::move(entry.second));
  return all;
}

}  // namespace

std::vector<Positions> divide_into_files(const std::vector<BatchItem>& items, size_t cores) {
  Positions passing;
  Positions failing;
  for (size_t at = 0; at < items.size(); ++at)
    (cores > 1 && items[at].likely_to_fail ? failing : passing).push_back(at);
  auto files = fill_files(passing, items, failing.empty() ? cores : cores - 1);
  append(files, fill_files(failing, items, 1));
  return files;
}

}  // namespace kfeat
