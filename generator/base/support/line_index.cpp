#include "base/support/line_index.hpp"

namespace kfeat {

LineIndex::LineIndex(std::string text, const KeyOf& key_in) : text_(std::move(text)) {
  const auto all = lines(text_);
  entries_.reserve(all.size());
  for (size_t i = 0; i < all.size(); ++i) {
    const std::string_view key = key_in(all[i], i + 1);
    if (key.empty()) continue;
    entries_.push_back({std::hash<std::string_view>()(key),
                        static_cast<uint32_t>(key.data() - text_.data()),
                        static_cast<uint32_t>(key.size())});
  }
  std::ranges::sort(entries_, [](const Entry& a, const Entry& b) {
    return a.hash != b.hash ? a.hash < b.hash : a.offset < b.offset;
  });
}

std::span<const LineIndex::Entry> LineIndex::with_hash_of(std::string_view key) const {
  const auto [first, last] =
      std::equal_range(entries_.begin(), entries_.end(), Entry{std::hash<std::string_view>()(key)},
                       [](const Entry& a, const Entry& b) { return a.hash < b.hash; });
  return {first, last};
}

std::string_view LineIndex::key_of(const Entry& entry) const {
  return std::string_view(text_).substr(entry.offset, entry.size);
}

std::string_view LineIndex::find(std::string_view key) const {
  const auto alike = with_hash_of(key);
  for (auto at = alike.rbegin(); at != alike.rend(); ++at) {
    if (key_of(*at) != key) continue;
    const auto rest = std::string_view(text_).substr(text_.rfind('\n', at->offset) + 1);
    return trim(rest.substr(0, rest.find('\n')));
  }
  return {};
}

size_t LineIndex::count(std::string_view key) const {
  return static_cast<size_t>(std::ranges::count_if(
      with_hash_of(key), [&](const Entry& entry) { return key_of(entry) == key; }));
}

Strings LineIndex::keys() const {
  Strings keys;
  for (const auto& entry : entries_) keys.emplace_back(key_of(entry));
  return keys;
}

}  // namespace kfeat
