#pragma once

#include "targets/target.hpp"

namespace kfeat {

/// The target's VERMAGIC_STRING, from its own headers and compiler.
std::string target_vermagic(Target& target, Context& context);
/// The kernel's rule: with CRCs to go by, it skips the release; the rest must be equal.
bool same_magic(std::string_view module, std::string_view kernel, bool has_crcs);

}  // namespace kfeat
