#pragma once

#include "drift/name_lookup.hpp"

namespace kfeat {

/// What a C name is on one target, in a form that can be compared with another target's.
struct Definition {
  /// Its tokens, with a body if it has one. Layout, comments and the names of parameters are gone,
  /// and each integer constant is replaced by the value that the compiler gives it.
  std::string tokens;
  std::string value;  ///< In decimal, if the name is itself an integer constant.
  /// The declarations in full: a long one is not cut short, and an inline function has its body.
  std::vector<Declaration> declarations;
};

/// `found` must have a declaration. Throws `broken` if its headers cannot be preprocessed.
Definition read_definition(const CName& name, const NameLookup& found, Engine& engine,
                           Runner& runner);

}  // namespace kfeat
