#pragma once

#include "base/process/context.hpp"

// The shell commands that a user gives a cell: a matrix's `build`, and the `--prepare` of
// `history`.
namespace kfeat {

/// The command with each `{key}` replaced by its value. The shell's own `${key}` is left alone.
std::string fill_placeholders(std::string_view command, const Variables& values);

/// A value of MAKEFLAGS that puts these VAR=value words on the command line of every make.
std::string makeflags_for(const Strings& variables, size_t jobs);

/// Runs the script under sh in `folder`, and gives all that it printed as `out`. That also goes to
/// the cell's log as it comes, so that a cell which is stopped has its log so far. Paths below
/// `folder`, or below `top` if that is given, are shown relative to `folder`.
Finished run_user_command(const std::string& script, const fs::path& folder, const Variables& env,
                          Context& context, const fs::path& top = {});

/// The lines in which a compiler, a linker, modpost, make or the shell reports an error. Those
/// in which make only says that a command has failed are left out.
Strings error_lines(std::string_view output);

}  // namespace kfeat
