#include "base/support/json.hpp"

#include <nlohmann/json.hpp>

#include "base/support/error.hpp"

namespace kfeat {
namespace {

std::string text_of(const Json& value) {
  if (value.is_null()) return "";
  return value.is_string() ? value.get<std::string>() : dump(value, -1);
}

}  // namespace

Json parse_json(std::string_view text, const std::string& file) {
  constexpr int kMaxJsonDepth = 32;
  try {
    return Json::parse(text, [&](int depth, Json::parse_event_t, Json&) {
      if (depth > kMaxJsonDepth)
        throw bad_input("{}: nested deeper than the limit of {}", file, kMaxJsonDepth);
      return true;
    });
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw bad_input("{}: not valid JSON: {}", file, message.substr(message.find(' ') + 1));
  }
}

std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

bool is_utf8(std::string_view text) {
  const Json string = std::string(text);
  return dump(string) == string.dump(2, ' ', false, Json::error_handler_t::ignore);
}

Json text_or_null(std::string_view text) {
  return text.empty() ? Json() : Json(std::string(text));
}

void add_member(Json& object, std::string name, Json value) {
  object.get_ref<Json::object_t&>().emplace_back(std::move(name), std::move(value));
}

const Json& member(const Json& object, const char* name) {
  static const Json null;
  const auto found = object.find(name);
  return found == object.end() ? null : *found;
}

std::string text_at(const Json& object, const char* name) {
  return text_of(member(object, name));
}

Strings texts_at(const Json& object, const char* name) {
  Strings texts;
  for (const Json& item : member(object, name)) texts.push_back(text_of(item));
  return texts;
}

}  // namespace kfeat
