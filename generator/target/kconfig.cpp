#include "target/kconfig.hpp"

namespace kfeat {
namespace {

std::string_view option_in(std::string_view raw, size_t /*number*/) {
  const std::string_view line = trim(raw);
  if (line.starts_with("CONFIG_") && contains(line, "=")) return line.substr(0, line.find('='));
  if (line.starts_with("# CONFIG_") && line.ends_with(" is not set"))
    return line.substr(2, line.find(' ', 2) - 2);
  return {};
}

}  // namespace

Kconfig::Kconfig(std::string text) : lines_(std::move(text), option_in) {}

std::string_view Kconfig::value(std::string_view option) const {
  const std::string_view line = lines_.find(option);
  return line.empty() || line[0] == '#' ? "" : line.substr(option.size() + 1);
}

}  // namespace kfeat
