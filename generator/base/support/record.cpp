#include "base/support/record.hpp"

namespace kfeat {

void append_field(std::string& record, std::string_view field) {
  record.append(std::to_string(field.size())).append(1, ':').append(field);
}

std::string_view take_field(std::string_view& record) {
  const size_t colon = record.find(':');
  const auto size = static_cast<size_t>(parse_integer(record.substr(0, colon)).value_or(-1));
  if (colon == std::string_view::npos || size > record.size() - colon - 1) return record = {};
  const std::string_view field = record.substr(colon + 1, size);
  record.remove_prefix(colon + 1 + size);
  return field;
}

}  // namespace kfeat
