#pragma once

#include <map>
#include <set>

#include "engine/query.hpp"

namespace kfeat {

/// What to preprocess for a survey.
std::string survey_source(const Strings& includes);

/// What the preprocessor made of a list of includes, from `-E -dD`: the names that occur at all,
/// the macros, and the files.
class Survey {
 public:
  /// Throws `broken` for text that is cut short, in which every later name would seem absent.
  explicit Survey(std::string_view text);

  /// False only if the name is in neither the text nor any macro.
  bool mentions(std::string_view name) const;
  /// Whether the query's macros lead to something that outlasts its own lines: a pragma, a use of
  /// `__COUNTER__`, or an `extern` declaration.
  bool may_disturb_others(const Query& query) const;
  /// Holds if the name is, or is an alias of, a function-like macro. Gives nothing if that turns on
  /// a macro that was undefined somewhere: `-dD` does not show what `#pragma pop_macro` restores.
  std::optional<Fact> function_like_macro(std::string_view name) const;
  /// Takes the final macros from `-E -dM`, after which `function_like_macro` always knows.
  void settle_macros(std::string_view text);
  /// The files that lie in a folder named rdma.
  const std::set<std::string>& rdma_files() const { return rdma_files_; }

 private:
  void define(std::string_view definition);

  std::vector<size_t> names_;  ///< hashes, sorted; a collision only costs a compile
  bool complete_ = true;       ///< a compile sees no name that these lack
  std::set<size_t> pragmas_;   ///< the hashes of the macros that lead to a pragma
  std::set<size_t> lasting_;   ///< and to anything that lasts
  /// A name, and its parameter list or the name that it stands for. No other macro is kept.
  std::map<std::string, std::string, std::less<>> macros_;
  std::set<std::string, std::less<>> unsettled_;
  std::set<std::string> rdma_files_;
};

}  // namespace kfeat
