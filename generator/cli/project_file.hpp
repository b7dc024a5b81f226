#pragma once

#include <functional>
#include <map>

#include "base/support/environment.hpp"
#include "base/support/files.hpp"
#include "base/support/toml.hpp"
#include "drift/source/module_build.hpp"

// kfeat.toml, which holds a project's defaults under the long flags' names.
namespace kfeat {

/// The file's values, as the flags would be given them, but for those that the command line
/// overrides: `given` tells whether it has the flag of that name.
std::map<std::string, Strings> project_defaults(
    const std::function<bool(const std::string&)>& given, const fs::path& folder = "");
/// The file's `make` table.
Variables project_make_variables(const fs::path& folder = "");

/// The module's build runs `kfeat configure` beside its kfeat.toml, so kfeat must configure its
/// copy alike. That file is the module's own, or else the one in the working directory.
void take_project_file(SourceOptions& options, Strings& packs, std::string& prefix, Variables& make,
                       Console& console);

/// A count of jobs, seconds or mebibytes.
std::optional<int> parse_count(std::string_view text);

}  // namespace kfeat
