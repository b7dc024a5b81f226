#pragma once

#include "engine/query/query.hpp"
#include "export/shell_text.hpp"

// The engine's C, flags and lists, in the form in which the exported script uses them. The script
// writes a file as a head with the includes, the pragmas for its compiler, and a body.
namespace kfeat {

/// In a check's body, this, a probe's name and "@" stand for the answer that it sees.
constexpr std::string_view kSeenMark = "@kfeat_sees_";
/// In a body, this stands for a name that only the target can tell.
constexpr const char* kSubjectMark = "kfeat_subject";

/// What follows the pragmas in the file that asks this query alone.
std::string body_of(const CheckQuery& check);
std::string body_of(const ProgramQuery& program);
std::string body_of(const ExpansionQuery& expansion);

/// The script's constants.
Assignments engine_constants();
/// A shell function's body that sets `own_flags` and `pragmas` for the compiler at hand.
Strings compiler_policy();

}  // namespace kfeat
