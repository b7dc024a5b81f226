#include "support/line_index.hpp"

namespace kfeat {

LineIndex::LineIndex(std::string text, const KeyOf& key_of) : text_(std::move(text)) {
  const auto all = lines(text_);
  entries_.reserve(all.size());
  for (size_t i = 0; i < all.size(); ++i) {
    const std::string_view key = key_of(all[i], i + 1);
    if (key.empty()) continue;
    entries_.push_back({std::hash<std::string_view>()(key),
                        static_cast<size_t>(key.data() - text_.data()), key.size()});
  }
  std::ranges::sort(entries_, [](const Entry& a, const Entry& b) {
    return a.hash != b.hash ? a.hash < b.hash : a.offset < b.offset;
  });
}

std::string_view LineIndex::find(std::string_view key) const {
  const std::string_view text = text_;
  const size_t hash = std::hash<std::string_view>()(key);
  auto at = std::partition_point(entries_.begin(), entries_.end(),
                                 [&](const Entry& entry) { return entry.hash <= hash; });
  while (at != entries_.begin() && (--at)->hash == hash) {
    if (text.substr(at->offset, at->size) != key) continue;
    const std::string_view rest = text.substr(text.rfind('\n', at->offset) + 1);
    return trim(rest.substr(0, rest.find('\n')));
  }
  return {};
}

Strings LineIndex::keys() const {
  Strings keys;
  for (const auto& entry : entries_) keys.push_back(text_.substr(entry.offset, entry.size));
  return keys;
}

}  // namespace kfeat
