#include "export/shell_text.hpp"

#include <fmt/format.h>

#include "base/process/shell.hpp"

namespace kfeat {
namespace {

bool is_printable_ascii(char c) {
  return c >= ' ' && c <= '~';
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (c == '\\' || c == '\n') {
      result += c == '\n' ? "\\n" : "\\\\";
    } else if (is_printable_ascii(c)) {
      result += c;
    } else {
      result += fmt::format("\\0{:03o}", static_cast<unsigned char>(c));
    }
  }
  return result;
}

std::string escaped_word(std::string_view text) {
  return shell_quote(escaped(text));
}

std::string text_word(std::string_view text) {
  return std::ranges::all_of(text, is_printable_ascii)
             ? shell_quote(text)
             : fmt::format("\"$(printf %b {})\"", escaped_word(text));
}

void Assignments::text(std::string_view key, std::string_view value) {
  if (!value.empty()) words.push_back(fmt::format("{}={}", key, text_word(value)));
}

void Assignments::code(std::string_view key, std::string_view value) {
  if (!value.empty()) words.push_back(fmt::format("{}={}", key, escaped_word(value)));
}

}  // namespace kfeat
