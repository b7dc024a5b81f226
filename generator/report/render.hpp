#pragma once

#include "support/json.hpp"
#include "support/workshop.hpp"

namespace kfeat {

/// The text of each template, given `data`. A template is an absolute path, or `kfeat/NAME` for a
/// built-in one. Python is started only if the cache lacks the result.
Strings render(const Strings& templates, const Json& data, Workshop& shop);

}  // namespace kfeat
