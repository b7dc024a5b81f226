#pragma once

#include "engine/probe/result.hpp"

// How `history` compares two declarations of one name, and shows what differs.
namespace kfeat {

/// True if they differ at most in layout, comments and the names of parameters. The body of a
/// macro with parameters does not count.
bool declare_the_same(const Declaration& a, const Declaration& b);

/// The declaration on one line, and then a line with `^` under what its counterpart among `others`
/// lacks. A long struct, union or enum instead has a line for each member that differs.
Strings declaration_lines(const Declaration& entry, const std::vector<Declaration>& others);

}  // namespace kfeat
