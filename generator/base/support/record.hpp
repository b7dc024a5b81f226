#pragma once

#include <filesystem>
#include <tuple>
#include <variant>

#include "base/support/text.hpp"

// The format of what the cache keeps: a record is a row of fields, each written as "SIZE:BYTES".
// JSON would not do, since a compiler's output need not be UTF-8.
namespace kfeat {

void append_field(std::string& record, std::string_view field);
/// Removes the first field from the record and returns it. A damaged record reads as empty fields.
std::string_view take_field(std::string_view& record);

/// Appends a value to a record. It may be text, a number, an enum, or a vector, map, optional or
/// variant of such values. A struct takes part by listing its members in a static function
/// `fields`.
template <typename T>
void encode(std::string& record, const T& value) {
  if constexpr (std::is_same_v<T, std::filesystem::path>) {
    append_field(record, value.native());
  } else if constexpr (std::is_same_v<T, std::string>) {
    append_field(record, value);
  } else if constexpr (std::is_scalar_v<T>) {
    append_field(record, std::to_string(static_cast<long long>(value)));
  } else if constexpr (requires { value.second; }) {
    encode(record, value.first);
    encode(record, value.second);
  } else if constexpr (requires { value.size(); }) {
    encode(record, value.size());
    for (const auto& item : value) encode(record, item);
  } else if constexpr (requires { value.has_value(); }) {
    encode(record, value.has_value());
    if (value) encode(record, *value);
  } else if constexpr (requires { value.index(); }) {
    encode(record, value.index());
    std::visit([&](const auto& held) { encode(record, held); }, value);
  } else {
    std::apply([&](const auto&... members) { (encode(record, members), ...); }, T::fields(value));
  }
}

/// Reads back what `encode` wrote, and removes it from the record.
template <typename T>
void decode(std::string_view& record, T& value) {
  const auto number = [&] { return parse_integer(take_field(record)).value_or(0); };
  if constexpr (std::is_same_v<T, std::filesystem::path> || std::is_same_v<T, std::string>) {
    value = take_field(record);
  } else if constexpr (std::is_scalar_v<T>) {
    value = static_cast<T>(number());
  } else if constexpr (requires { typename T::mapped_type; }) {
    for (auto left = number(); left > 0 && !record.empty(); --left)
      decode(record, value[std::string(take_field(record))]);
  } else if constexpr (requires { value.size(); }) {
    for (auto left = number(); left > 0 && !record.empty(); --left)
      decode(record, value.emplace_back());
  } else if constexpr (requires { value.has_value(); }) {
    if (number() != 0) decode(record, value.emplace());
  } else if constexpr (requires { value.index(); }) {
    [&]<size_t... I>(size_t index, std::index_sequence<I...>) {
      ((I == index ? decode(record, value.template emplace<I>()) : void()), ...);
    }
    (static_cast<size_t>(number()), std::make_index_sequence<std::variant_size_v<T>>());
  } else {
    std::apply([&](auto&... members) { (decode(record, members), ...); }, T::fields(value));
  }
}

template <typename T>
std::string to_record(const T& value) {
  std::string record;
  encode(record, value);
  return record;
}

template <typename T>
T from_record(std::string_view record) {
  T value{};
  decode(record, value);
  return value;
}

}  // namespace kfeat
