#include "ctext/header_summary.hpp"

#include <array>
#include <utility>

namespace kfeat {
namespace {

size_t hash_of(std::string_view name) {
  return std::hash<std::string_view>()(name);
}

// Most names recur within a few lines, and `recent` spares those the sorting.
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
      complete_(base == nullptr || base->complete_),
      macros_("", base != nullptr ? &base->macros_ : nullptr) {
  using Kind = OutputLine::Kind;
  RecentNames recent{};

  for (const auto raw : lines(text)) {
    const OutputLine line = read_output_line(raw);
    if (line.kind == Kind::line_marker) continue;
    if (macros_.apply(line)) undefined_.emplace(line.name);
    if (changes_predefined_macros(line)) complete_ = false;
    if (line.kind == Kind::define) defined_.push_back(hash_of(line.name));
    add_names(line.name, names_, recent);
    add_names(line.text, names_, recent);
  }

  std::ranges::sort(names_);
  names_.erase(std::unique(names_.begin(), names_.end()), names_.end());
  names_.shrink_to_fit();
  std::ranges::sort(defined_);
  defined_.shrink_to_fit();
}

bool HeaderSummary::ever_defines(std::string_view name) const {
  return std::ranges::binary_search(defined_, hash_of(name)) ||
         (base_ != nullptr && base_->ever_defines(name));
}

bool HeaderSummary::mentions(std::string_view name) const {
  return !complete_ || std::ranges::binary_search(names_, hash_of(name)) ||
         (base_ != nullptr && base_->mentions(name));
}

bool HeaderSummary::knows_macro(std::string_view name) const {
  if (final_macros_ || !complete_) return final_macros_;
  const Tokens names = macros_.aliases(name);
  return std::ranges::none_of(names, [&](std::string_view alias) {
    return undefined_.contains(alias) || (base_ != nullptr && base_->undefined_.contains(alias));
  });
}

void HeaderSummary::set_final_macros(MacroTable macros) {
  macros_ = std::move(macros);
  final_macros_ = true;
}

}  // namespace kfeat
