#include "import/checks/project_text.hpp"

namespace kfeat {
namespace {

// The text of a line that is a comment of m4, the shell or CMake, and no directive of C.
std::optional<std::string_view> comment_on(std::string_view line) {
  line = trim(line);
  const bool is_dnl = line.starts_with("dnl") && (line.size() == 3 || !is_identifier_char(line[3]));
  if (is_dnl) line = trim(line.substr(3));
  if (!is_dnl && (!line.starts_with('#') || (line.size() > 1 && is_identifier_char(line[1]))))
    return std::nullopt;
  // Such a line closes a quotation or a bracket comment that was opened above it.
  if (std::ranges::count(line, '[') != std::ranges::count(line, ']')) return std::nullopt;
  return trim(line.substr(std::min(line.find_first_not_of('#'), line.size())));
}

}  // namespace

std::pair<std::string, size_t> split_place(const std::string& place) {
  const size_t colon = place.rfind(':');
  if (colon == std::string::npos) return {place, 0};
  return {place.substr(0, colon),
          static_cast<size_t>(parse_integer(place.substr(colon + 1)).value_or(0))};
}

size_t start_of_comment_above(const Strings& file_lines, size_t line) {
  size_t first = line;
  for (; first > 1 && first - 2 < file_lines.size(); --first) {
    const auto text = comment_on(file_lines[first - 2]);
    if (!text || contains(*text, "SPDX-")) break;
    if (contains(*text, "Copyright")) return line;
  }
  return first;
}

Strings comment_above(const Strings& file_lines, size_t line) {
  Strings comment;
  for (size_t at = start_of_comment_above(file_lines, line); at < line; ++at) {
    const std::string_view text = comment_on(file_lines[at - 1]).value_or("");
    const bool is_title = comment.empty() && is_identifier(text) && contains(text, "_");
    if (!text.empty() && !is_title) comment.emplace_back(text);
  }
  return comment;
}

}  // namespace kfeat
