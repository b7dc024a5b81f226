#pragma once

#include "base/support/json.hpp"
#include "engine/report/report.hpp"

namespace kfeat {

/// The content of kfeat.json, which is also what templates see.
Json to_json(const Report& report, bool with_diagnostics = false);
Json to_json(const TargetInfo& target);
Json to_json(const Result& result, const std::string& prefix);
Json to_json(const std::vector<Declaration>& declarations);

/// Reads a kfeat.json. Throws `bad_input` for anything else, or for a later format.
Report read_report(const fs::path& path);
Report report_from_json(const Json& json, const std::string& file);

}  // namespace kfeat
