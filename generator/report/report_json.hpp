#pragma once

#include "report/report.hpp"
#include "support/json.hpp"

namespace kfeat {

/// The content of kfeat.json, which is also what templates see.
Json to_json(const Report& report);
Json to_json(const TargetInfo& target);

}  // namespace kfeat
