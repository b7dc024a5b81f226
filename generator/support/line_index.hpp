#pragma once

#include <functional>

#include "support/text.hpp"

namespace kfeat {

/// Finds the lines of a text by a key within each. Every run reads tens of thousands of such lines
/// and asks about a few, so this allocates nothing for a line, as a map would.
class LineIndex {
 public:
  /// Gives the part of a line that is its key, or nothing. `number` counts from 1.
  using KeyOf = std::function<std::string_view(std::string_view line, size_t number)>;

  LineIndex(std::string text, const KeyOf& key_of);

  /// The last line with this key; empty if there is none.
  std::string_view find(std::string_view key) const;
  Strings keys() const;

 private:
  struct Entry {
    size_t hash;
    size_t offset;  ///< of the key
    size_t size;
  };

  std::string text_;
  std::vector<Entry> entries_;  ///< by hash, then by offset
};

}  // namespace kfeat
