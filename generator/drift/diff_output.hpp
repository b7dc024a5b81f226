#pragma once

#include "drift/change.hpp"
#include "support/console.hpp"
#include "support/json.hpp"

namespace kfeat {

void print_comparison(const Comparison& comparison, Console& console);
std::string to_markdown(const Comparison& comparison);
Json to_json(const Comparison& comparison);

}  // namespace kfeat
