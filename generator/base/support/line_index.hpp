#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "base/support/text.hpp"

namespace kfeat {

/// Finds the lines of a text by a key within each. Every run reads tens of thousands of such lines
/// and asks about a few, so this allocates nothing for a line, as a map would.
class LineIndex {
 public:
  /// Gives the part of a line that is its key, or nothing. `number` counts from 1.
  using KeyOf = std::function<std::string_view(std::string_view line, size_t number)>;

  LineIndex(std::string text, const KeyOf& key_in);

  /// The last line with this key; empty if there is none.
  std::string_view find(std::string_view key) const;
  /// How many lines have this key.
  size_t count(std::string_view key) const;
  Strings keys() const;

 private:
  struct Entry {
    size_t hash;
    uint32_t offset;  ///< of the key
    uint32_t size;
  };

  std::span<const Entry> with_hash_of(std::string_view key) const;
  std::string_view key_of(const Entry& entry) const;

  std::string text_;
  std::vector<Entry> entries_;  ///< by hash, then by offset
};

}  // namespace kfeat
