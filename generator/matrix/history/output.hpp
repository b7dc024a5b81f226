#pragma once

#include "matrix/history/history.hpp"

// A history in three forms. Of a whole pack, the two for people show only the probes that change.
namespace kfeat {

void print_history(const History& history, Console& console);
std::string to_markdown(const History& history);
Json to_json(const History& history);

}  // namespace kfeat
