#pragma once

#include "drift/port/port.hpp"

namespace kfeat {

/// The converted tests, those left alone, what still fails, and the table of targets.
void print_port(const PortResult& result, Console& console);
Json to_json(const PortResult& result);

}  // namespace kfeat
