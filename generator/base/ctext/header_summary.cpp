#include "base/ctext/header_summary.hpp"

#include <array>
#include <utility>

namespace kfeat {
namespace {

size_t hash_of(std::string_view name) {
  return std::hash<std::string_view>()(name);
}

// A cache of the hashes seen last. Most names recur within a few lines, and dropping those early
// leaves less to sort.
using RecentNames = std::array<size_t, 4096>;

void add_names(std::string_view text, std::vector<size_t>& hashes, RecentNames& recent) {
  for (auto at = text.begin(); at != text.end();) {
    const auto end = std::find_if_not(at, text.end(), is_identifier_char);
    const size_t hash = hash_of({at, end});
    if (std::exchange(recent[hash % recent.size()], hash) != hash) hashes.push_back(hash);
    at = std::find_if(end, text.end(), is_identifier_char);
  }
}

}  // namespace

HeaderSummary::HeaderSummary(std::string_view text, const HeaderSummary* base)
    : base_(base),
      matches_real_compile_(base == nullptr || base->matches_real_compile_),
      macros_(text, base != nullptr ? &base->macros_ : nullptr) {
  using Kind = OutputLine::Kind;
  RecentNames recent{};

  for (const auto raw : lines(text)) {
    const OutputLine line = read_output_line(raw);
    if (line.kind == Kind::line_marker) continue;

    if (changes_predefined_macros(line)) matches_real_compile_ = false;

    add_names(line.name, names_, recent);
    add_names(line.text, names_, recent);
  }

  std::ranges::sort(names_);
  names_.erase(std::unique(names_.begin(), names_.end()), names_.end());
  names_.shrink_to_fit();
}

bool HeaderSummary::ever_defines(std::string_view name) const {
  return macros_.changes(name) > 0;
}

bool HeaderSummary::mentions(std::string_view name) const {
  return !matches_real_compile_ || std::ranges::binary_search(names_, hash_of(name)) ||
         (base_ != nullptr && base_->mentions(name));
}

bool HeaderSummary::knows_macro(std::string_view name) const {
  if (final_macros_ || !matches_real_compile_) return final_macros_.has_value();
  return std::ranges::all_of(macros_.aliases(name),
                             [&](std::string_view alias) { return macros_.changes(alias) <= 1; });
}

}  // namespace kfeat
