#pragma once

#include "drift/name_lookup.hpp"
#include "drift/successor_likeness.hpp"

namespace kfeat {

struct MemberGuess {
  CName name;
  std::string reason;
};

/// The likely successor of a member that the type has in `before` and lacks in `after`.
/// `replacements` is what `replacements_in_lines` found for the member's name.
std::optional<MemberGuess> guess_member(const CName& gone, const HeaderIndex& before,
                                        const HeaderIndex& after, Strings replacements);

/// The member that a function `void f(struct x *, value)` seems to have set, in `x` or a part of
/// it.
std::optional<MemberGuess> member_set_by(const Sketch& gone, const HeaderIndex& after);

}  // namespace kfeat
