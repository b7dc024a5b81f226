#pragma once

#include "engine/probe/result.hpp"

// How `history` shows what differs between two declarations of one name.
namespace kfeat {

/// The declaration on one line, and then a line with `^` under what its counterpart among `others`
/// lacks. A long struct, union or enum instead has a line for each member that differs. Of the body
/// of a function or of a macro with parameters, the lines that differ follow.
Strings declaration_lines(const Declaration& entry, const std::vector<Declaration>& others);

/// The tokens of `ours` from just before the first place where it differs from `theirs`.
std::string first_difference(const std::string& ours, const std::string& theirs);

}  // namespace kfeat
