#pragma once

#include "base/support/text.hpp"

namespace kfeat {

/// The start of the names that stand in for real arguments when a macro is expanded.
constexpr std::string_view kPlaceholder = "kfeat_argument_";

/// A call in a macro's expansion that is handed one of the macro's arguments.
struct Call {
  std::string callee;
  int arguments = 0;
  bool has_gap = false;  ///< Whether an argument is empty, as in `f(a, )`.
};

/// The calls in a macro's expansion that are passed a placeholder. If the macro was expanded
/// `without_arguments`, every call counts.
std::vector<Call> calls_in(std::string_view expansion, bool without_arguments);

}  // namespace kfeat
