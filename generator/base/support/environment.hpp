#pragma once

#include <map>
#include <string>

namespace kfeat {

using Variables = std::map<std::string, std::string>;

/// The variable's value, or `otherwise` if it is unset.
std::string get_env(const std::string& name, const std::string& otherwise = "");
/// This process's whole environment.
Variables current_environment();

}  // namespace kfeat
