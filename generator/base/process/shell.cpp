#include "base/process/shell.hpp"

namespace kfeat {
namespace {

// Appends the double-quoted text that opens at `at`, and leaves `at` on the closing quote.
bool read_double_quoted(std::string_view line, size_t& at, std::string& word) {
  for (++at; at < line.size() && line[at] != '"'; ++at) {
    if (line[at] == '$' || line[at] == '`') return false;
    if (line[at] == '\\' && at + 1 < line.size() && contains("\"\\$`", line.substr(at + 1, 1)))
      ++at;
    word += line[at];
  }
  return at < line.size();
}

std::optional<std::string> read_word(std::string_view line, size_t& at) {
  std::string word;
  for (; at < line.size() && !contains(" \t\n;&|", line.substr(at, 1)); ++at) {
    const char c = line[at];
    if (c == '$' || c == '`') return std::nullopt;
    if (c == '\'') {
      const size_t end = line.find('\'', at + 1);
      if (end == std::string_view::npos) return std::nullopt;
      word += line.substr(at + 1, end - at - 1);
      at = end;
    } else if (c == '"') {
      if (!read_double_quoted(line, at, word)) return std::nullopt;
    } else {
      if (c == '\\' && at + 1 < line.size()) ++at;
      word += line[at];
    }
  }
  return word;
}

}  // namespace

std::string shell_quote(std::string_view word) {
  const bool plain = !word.empty() && std::ranges::all_of(word, [](char c) {
    return is_identifier_char(c) || contains("@%+=:,./-", {&c, 1});
  });
  return plain ? std::string(word) : "'" + replace_all(word, "'", "'\\''") + "'";
}

std::string shell_join(const Strings& argv) {
  Strings quoted;
  for (const auto& word : argv) quoted.push_back(shell_quote(word));
  return join(quoted, " ");
}

std::optional<std::vector<Strings>> shell_split(std::string_view line) {
  std::vector<Strings> commands(1);
  for (size_t at = 0; at < line.size();) {
    if (line[at] == ' ' || line[at] == '\t') {
      ++at;
    } else if (contains("\n;&|", line.substr(at, 1))) {
      if (!commands.back().empty()) commands.emplace_back();
      ++at;
    } else if (auto word = read_word(line, at)) {
      commands.back().push_back(std::move(*word));
    } else {
      return std::nullopt;
    }
  }
  if (commands.back().empty()) commands.pop_back();
  return commands;
}

}  // namespace kfeat
