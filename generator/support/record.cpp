#include "support/record.hpp"

namespace kfeat {

void append_field(std::string& record, std::string_view field) {
  record.append(std::to_string(field.size())).append(1, ':').append(field);
}

std::string pack_record(const Strings& fields) {
  std::string text;
  for (const auto& field : fields) append_field(text, field);
  return text;
}

std::vector<std::string_view> record_fields(std::string_view text, size_t count) {
  std::vector<std::string_view> fields;
  fields.reserve(count);
  for (size_t colon = 0; (colon = text.find(':')) != std::string_view::npos;) {
    const auto size = static_cast<size_t>(parse_integer(text.substr(0, colon)).value_or(-1));
    if (size > text.size() - colon - 1) break;
    fields.emplace_back(text.substr(colon + 1, size));
    text.remove_prefix(colon + 1 + size);
  }
  fields.resize(std::max(fields.size(), count));
  return fields;
}

Strings unpack_record(std::string_view text, size_t count) {
  const auto fields = record_fields(text, count);
  return {fields.begin(), fields.end()};
}

}  // namespace kfeat
