#include "target/trees/import_rules.hpp"

#include <fnmatch.h>

namespace kfeat {
namespace {

constexpr std::string_view kReservedPrefix = "module:";

}  // namespace

bool needs_no_export(std::string_view symbol) {
  static const Strings kPrefixes = words(kSuppliedSymbols);
  return std::ranges::any_of(kPrefixes,
                             [&](const std::string& prefix) { return symbol.starts_with(prefix); });
}

bool is_reserved_namespace(std::string_view name_space) {
  return name_space.starts_with(kReservedPrefix);
}

bool is_reserved_for(std::string_view name_space, const std::string& module) {
  const auto patterns = split(name_space.substr(kReservedPrefix.size()), ',');
  return std::ranges::any_of(patterns, [&](std::string_view pattern) {
    return fnmatch(replace_all(pattern, "-", "_").c_str(), module.c_str(), 0) == 0;
  });
}

std::string describe_reservation(std::string_view symbol, std::string_view name_space) {
  return fmt::format("{} is reserved for the modules {}", symbol,
                     name_space.substr(kReservedPrefix.size()));
}

std::string import_obstacle(std::string_view symbol, const Export& entry, bool module_is_gpl) {
  if (is_reserved_namespace(entry.name_space))
    return describe_reservation(symbol, entry.name_space);
  if (!licence_allows(module_is_gpl, entry.gpl_only))
    return fmt::format("{} is exported to GPL modules only", symbol);
  return "";
}

}  // namespace kfeat
