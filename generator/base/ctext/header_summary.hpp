#pragma once

#include "base/ctext/preprocessed.hpp"

namespace kfeat {

/// A small digest of some preprocessed headers: which names occur at all, and what the macros are.
/// It is cheap enough to keep for every list of includes, which a `HeaderIndex` is not.
class HeaderSummary {
 public:
  /// `text` is the output of `-E -dD`. With a `base`, it continues that summary's text, and the
  /// base must outlive this one.
  explicit HeaderSummary(std::string_view text, const HeaderSummary* base = nullptr);

  /// False only if the name is in neither the code nor any macro.
  bool mentions(std::string_view name) const;

  /// False only if no `#define` has this name, whether it was undone later or not.
  bool ever_defines(std::string_view name) const;

  /// False if the headers have `#pragma GCC optimize`. That pragma defines macros in a real compile
  /// but not under -E, so the preprocessed text may then lack names that the compiler sees.
  bool matches_real_compile() const { return matches_real_compile_; }

  const MacroTable& macros() const { return final_macros_ ? *final_macros_ : macros_; }
  /// Whether `macros` is certain to be right about this name. It is not for a macro that was
  /// undefined or defined again, because `-dD` does not show what `#pragma pop_macro` restores; nor
  /// for any unless `matches_real_compile`.
  bool knows_macro(std::string_view name) const;
  /// Replaces the macros with the final ones, after which `knows_macro` is always true.
  void set_final_macros(MacroTable macros) { final_macros_ = std::move(macros); }

 private:
  const HeaderSummary* base_;
  std::vector<size_t> names_;  ///< Sorted hashes. A collision only costs a compile.

  bool matches_real_compile_ = true;

  MacroTable macros_;
  std::optional<MacroTable> final_macros_;
};

}  // namespace kfeat
