#include "support/record.hpp"

namespace kfeat {

std::string pack_record(const Strings& fields) {
  std::string text;
  for (const auto& field : fields)
    text.append(std::to_string(field.size())).append(":").append(field);
  return text;
}

Strings unpack_record(std::string_view text, size_t count) {
  Strings fields;
  for (size_t colon = 0; (colon = text.find(':')) != std::string_view::npos;) {
    const auto size = static_cast<size_t>(parse_integer(text.substr(0, colon)).value_or(-1));
    if (size > text.size() - colon - 1) break;
    fields.emplace_back(text.substr(colon + 1, size));
    text.remove_prefix(colon + 1 + size);
  }
  fields.resize(std::max(fields.size(), count));
  return fields;
}

}  // namespace kfeat
