#include "base/support/text.hpp"

#include <cctype>
#include <charconv>
#include <numeric>

namespace kfeat {
namespace {

constexpr std::string_view kSpace = " \t\r\n\f\v";

bool is_space(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

bool same_letter(char a, char b) {
  return std::tolower(static_cast<unsigned char>(a)) == std::tolower(static_cast<unsigned char>(b));
}

// Edits that turn one word into the other, ignoring case; a swap of neighbours is one edit.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1);
  std::vector<size_t> last(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(last.begin(), last.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t change = same_letter(a[i - 1], b[j - 1]) ? 0 : 1;
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + change});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
    older.swap(last);
    last.swap(row);
  }
  return last[b.size()];
}

}  // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::vector<std::string_view> lines(std::string_view text) {
  auto parts = split(text, '\n');
  if (parts.back().empty()) parts.pop_back();
  for (auto& part : parts) {
    if (part.ends_with('\r')) part.remove_suffix(1);
  }
  return parts;
}

Strings words(std::string_view text) {
  Strings found;
  while (!(text = trim(text)).empty()) {
    found.emplace_back(text.substr(0, text.find_first_of(kSpace)));
    text.remove_prefix(found.back().size());
  }
  return found;
}

std::string join(const Strings& parts, std::string_view separator) {
  std::string text;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) text += separator;
    text += parts[i];
  }
  return text;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (size_t at = 0; !from.empty() && (at = text.find(from)) != std::string_view::npos;) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::string first_line(std::string_view text) {
  return std::string(text.substr(0, text.find('\n')));
}

std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

std::string indent(std::string_view text, std::string_view margin) {
  Strings result;
  for (const auto line : lines(text)) {
    result.push_back(line.empty() ? "" : std::string(margin).append(line));
  }
  return join(result, "\n");
}

std::string printable(std::string text, bool keep_lines) {
  for (char& c : text) {
    if (std::iscntrl(static_cast<unsigned char>(c)) != 0 &&
        !(keep_lines && (c == '\n' || c == '\t')))
      c = ' ';
  }
  return text;
}

std::string count_of(size_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return contains(text, part); });
}

std::set<std::string> identifiers_in(std::string_view text) {
  std::set<std::string> found;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t start = at;
    while (at < text.size() && is_identifier_char(text[at])) ++at;
    if (at > start) found.emplace(text.substr(start, at - start));
  }
  return found;
}

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_identifier_char);
}

std::optional<long long> parse_integer(std::string_view text) {
  long long value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

Strings nearest(std::string_view name, const Strings& candidates, size_t most) {
  const size_t limit = std::clamp<size_t>((name.size() + 1) / 3, 2, 8);
  std::vector<std::pair<size_t, std::string>> close;
  for (const auto& candidate : candidates) {
    if (candidate.size() > name.size() + limit || name.size() > candidate.size() + limit) continue;
    const size_t distance = edit_distance(name, candidate);
    if (distance <= limit) close.emplace_back(distance, candidate);
  }
  std::ranges::sort(close);
  Strings names;
  for (const auto& entry : close) {
    if (names.size() < most) append_new(names, entry.second);
  }
  return names;
}

std::string did_you_mean(std::string_view name, const Strings& candidates) {
  const Strings close = nearest(name, candidates);
  return close.empty() ? "" : "; did you mean '" + close[0] + "'?";
}

std::string first_error(std::string_view output) {
  constexpr size_t kLongest = 1000;
  const auto all = lines(output);
  for (const Strings& signs :
       {Strings{"error:", "Error:", "ERROR:", "Exec format error"},
        Strings{"not found", "No such file", "Permission denied"}, Strings{"***"}}) {
    for (const auto line : all) {
      const auto shown = [&](const std::string& sign) { return contains(line, sign); };
      if (std::ranges::any_of(signs, shown)) return std::string(trim(line).substr(0, kLongest));
    }
  }
  return all.empty() ? "(it printed nothing)" : std::string(all.back().substr(0, kLongest));
}

}  // namespace kfeat
