#include "support/json.hpp"

#include <nlohmann/json.hpp>

#include "support/error.hpp"

namespace kfeat {

using Value = nlohmann::ordered_json;

Json::Json() : value_(std::make_unique<Value>()) {}
Json::Json(std::string_view text) : value_(std::make_unique<Value>(text)) {}
Json::Json(const Strings& texts) : value_(std::make_unique<Value>(texts)) {}
Json::Json(bool flag) : value_(std::make_unique<Value>(flag)) {}
Json::Json(int number) : value_(std::make_unique<Value>(number)) {}
Json::Json(size_t number) : value_(std::make_unique<Value>(number)) {}
Json::Json(const Json& other) : value_(std::make_unique<Value>(*other.value_)) {}
Json::Json(Json&& other) noexcept = default;
Json::~Json() = default;

Json& Json::operator=(Json other) noexcept {
  value_.swap(other.value_);
  return *this;
}

Json Json::wrap(Value value) {
  Json json;
  *json.value_ = std::move(value);
  return json;
}

Json Json::object(std::vector<Member> members) {
  Json json = wrap(Value::object());
  json.value_->get_ref<Value::object_t&>().reserve(members.size());
  for (Member& member : members) json.add(std::move(member.first), std::move(member.second));
  return json;
}

Json Json::array() {
  return wrap(Value::array());
}

Json Json::text_or_null(std::string_view text) {
  return text.empty() ? Json() : Json(text);
}

Json Json::parse(std::string_view text, const std::string& file) {
  constexpr int kMaxDepth = 32;
  try {
    return wrap(Value::parse(text, [&](int depth, Value::parse_event_t, Value&) {
      if (depth > kMaxDepth)
        throw bad_input("{}: nested deeper than the limit of {}", file, kMaxDepth);
      return true;
    }));
  } catch (const Value::exception& error) {
    const std::string_view message = error.what();
    throw bad_input("{}: not valid JSON: {}", file, message.substr(message.find(' ') + 1));
  }
}

void Json::add(std::string name, Json value) {
  // Past the map's own insert, which searches all the members first.
  value_->get_ref<Value::object_t&>().emplace_back(std::move(name), std::move(*value.value_));
}

void Json::push(Json value) {
  value_->push_back(std::move(*value.value_));
}

std::string Json::dump(int indent) const {
  return value_->dump(indent, ' ', false, Value::error_handler_t::replace);
}

bool Json::is_object() const {
  return value_->is_object();
}

Json Json::operator[](const std::string& name) const {
  const auto found = value_->find(name);
  return found == value_->end() ? Json() : wrap(*found);
}

std::vector<Json::Member> Json::members() const {
  std::vector<Member> members;
  if (!is_object()) return members;
  for (const auto& [name, value] : value_->get_ref<Value::object_t&>())
    members.emplace_back(name, wrap(value));
  return members;
}

std::vector<Json> Json::items() const {
  std::vector<Json> items;
  if (!value_->is_array()) return items;
  for (const auto& item : *value_) items.push_back(wrap(item));
  return items;
}

std::string Json::text() const {
  if (value_->is_null()) return "";
  return value_->is_string() ? value_->get<std::string>() : dump(-1);
}

Strings Json::texts() const {
  Strings texts;
  for (const auto& item : items()) texts.push_back(item.text());
  return texts;
}

}  // namespace kfeat
