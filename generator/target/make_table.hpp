#pragma once

#include "support/environment.hpp"
#include "support/toml.hpp"

namespace kfeat {

/// A TOML table of variables for Kbuild.
Variables read_make_table(const Toml& table);

}  // namespace kfeat
