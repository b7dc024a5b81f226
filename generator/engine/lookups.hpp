#pragma once

#include "support/text.hpp"

namespace kfeat {

/// The ways in which C text looks for headers that a list of the files read does not show.
struct Lookups {
  Strings names;                  ///< of `#include "..."` and `__has_include`
  bool computed_include = false;  ///< `#include MACRO`, which may look beside this text
  bool computed_test = false;     ///< `__has_include` of a name that only the preprocessor knows
};

Lookups hidden_lookups(std::string_view text);

}  // namespace kfeat
