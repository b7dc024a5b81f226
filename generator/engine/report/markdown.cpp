#include "engine/report/markdown.hpp"

#include <fmt/format.h>

namespace kfeat {

std::string markdown_text(std::string_view text) {
  std::string safe;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    // Within a word an underscore is plain, and names are full of them.
    const bool in_word = c == '_' && i > 0 && i + 1 < text.size() &&
                         is_identifier_char(text[i - 1]) && is_identifier_char(text[i + 1]);
    if (c == '<' || c == '&') {
      safe += c == '<' ? "&lt;" : "&amp;";
    } else if (c == '\n' || c == '\r') {
      safe += ' ';
    } else {
      if (!in_word && contains("\\`*_[]|#~$@", {&c, 1})) safe += '\\';
      safe += c;
    }
  }
  return safe;
}

std::string markdown_code(std::string_view text) {
  if (text.empty() || text.find_first_of("`|<\r\n") != std::string_view::npos)
    return markdown_text(text);
  return fmt::format("`{}`", text);
}

std::string markdown_table(const std::vector<Strings>& rows) {
  std::string text;
  for (const auto& row : rows) {
    for (const auto& field : row) text += "| " + markdown_text(printable(field)) + " ";
    text += &row == rows.data() ? "|\n|" + join(Strings(row.size(), "---|"), "") + "\n" : "|\n";
  }
  return text;
}

std::string markdown_block(std::string_view text, std::string_view language) {
  std::string fence = "```";
  while (contains(text, fence)) fence += '`';
  return fmt::format("{0}{1}\n{2}\n{0}\n", fence, language, text);
}

}  // namespace kfeat
