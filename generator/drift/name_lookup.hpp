#pragma once

#include <map>

#include "engine/evaluate/engine.hpp"

// What a name that a user typed stands for, as `explain` and `history` take it: a probe or a C
// name.
namespace kfeat {

/// The name without a trailing "()", and with one space after a tag such as "struct".
std::string plain_name(const std::string& typed);

/// The probe of this name among `probes` or else the built-in ones; null if there is none.
const Probe* probe_named(const std::string& name, const Probes& probes);

/// The headers that every RDMA module includes, as far as the target has them.
Strings usual_includes(Target& target);

struct NameLookup {
  std::vector<Declaration> declarations;
  /// If none was found: the error of a header that might declare the name, and cannot be read.
  std::string doubt;
};

/// Looks each C name up in the usual includes, and then in all other headers. A bare name is also
/// tried as the tag of a struct, a union and an enum.
std::map<std::string, NameLookup> look_up_names(const Strings& names, Engine& engine);

}  // namespace kfeat
