#pragma once

#include "base/support/environment.hpp"
#include "base/support/toml.hpp"

// The VAR=value words for Kbuild: those that the user gives, and those of a make that runs kfeat.
namespace kfeat {

/// The variables by which an outer make or DKMS would steer Kbuild or the compiler.
const Strings& outer_build_variables();
/// What Kbuild exports to its recipes, and would take for the user's wishes, or add to twice.
const Strings& kbuild_variables();
/// The variables that choose the tools and the trees. The outputs record these where an outer make
/// was given them, and leave out its other variables, which are mostly the project's own.
const Strings& toolchain_variables();

/// Whether this is the environment of a recipe in a Kbuild file.
bool is_inside_kbuild(const Variables& environment);
/// The environment for make and the compiler: the user's, in the C locale, and without what an
/// outer make, DKMS or Kbuild has left in it.
Variables build_environment(Variables environment);
/// The variables on an outer make's command line. It hands them to the make that builds the module,
/// so the probes need them too. Those that say which module to build are left out.
Variables outer_make_variables(const Variables& environment);

/// Parses `VAR=value` words for Kbuild.
Variables parse_make_variables(const Strings& assignments);
/// A TOML table of variables for Kbuild.
Variables read_make_table(const Toml& table);
/// The variables as `VAR=value` words.
Strings assignments(const Variables& variables);
/// The variable's value as Kbuild sees it: from these variables, or else from the environment.
std::string make_value(const Variables& variables, const std::string& name);

}  // namespace kfeat
