#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace kfeat {

using Strings = std::vector<std::string>;

std::string_view trim(std::string_view text);
/// Keeps empty fields.
std::vector<std::string_view> split(std::string_view text, char separator);
/// The lines, without their LF or CRLF.
std::vector<std::string_view> lines(std::string_view text);
/// Splits at runs of white space.
Strings words(std::string_view text);
std::string join(const Strings& parts, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
std::string first_line(std::string_view text);
/// The line of a tool's output that best says why it failed.
std::string first_error(std::string_view output);
std::string lower_case(std::string text);
/// Puts `margin` before every line.
std::string indent(std::string_view text, std::string_view margin);
/// With a space for each control character, but for line ends and tabs if `keep_lines`.
std::string printable(std::string text, bool keep_lines = false);
/// "1 probe", "2 probes".
std::string count_of(size_t count, std::string_view noun);

bool contains(std::string_view text, std::string_view part);
bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts);
inline bool is_digit(char c) {
  return c >= '0' && c <= '9';
}
inline bool is_identifier_char(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_';
}
bool is_identifier(std::string_view text);
/// The names and numbers in a text.
std::set<std::string> identifiers_in(std::string_view text);
/// A whole decimal number, or nothing.
std::optional<long long> parse_integer(std::string_view text);

/// Up to `most` candidates that are close to `name`, the closest first.
Strings nearest(std::string_view name, const Strings& candidates, size_t most = 1);
/// "; did you mean 'x'?", or an empty string.
std::string did_you_mean(std::string_view name, const Strings& candidates);

template <typename Range, typename Value>
bool has(const Range& range, const Value& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

template <typename T>
void append(std::vector<T>& to, const std::vector<T>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

template <typename T>
void append(std::vector<T>& to, std::vector<T>&& more) {
  if (to.empty()) return to.swap(more);
  to.insert(to.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

inline void append_new(Strings& to, const std::string& value) {
  if (!has(to, value)) to.push_back(value);
}

}  // namespace kfeat
