#pragma once

#include "base/support/console.hpp"
#include "base/support/json.hpp"
#include "drift/change.hpp"

namespace kfeat {

void print_comparison(const Comparison& comparison, Console& console);
std::string to_markdown(const Comparison& comparison);
Json to_json(const Comparison& comparison);

}  // namespace kfeat
