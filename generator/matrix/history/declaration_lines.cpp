#include "matrix/history/declaration_lines.hpp"

#include "base/ctext/tokens.hpp"
#include "drift/change.hpp"

namespace kfeat {
namespace {

bool is_same_code(std::string_view a, std::string_view b) {
  return a == b || (mark_changes(a, b).changed.empty() && mark_changes(b, a).changed.empty());
}

// A name can be a macro and a function at once, so one of the same form is preferred.
const Declaration& counterpart(const Declaration& entry, const std::vector<Declaration>& others) {
  const Declaration* found = &entry;
  for (const auto& other : others) {
    if (other.name != entry.name || other.lacks_member) continue;
    if (other.text.starts_with('#') == entry.text.starts_with('#')) return other;
    found = &other;
  }
  return *found;
}

// The members between a type's braces, each on one line with its semicolon or comma.
Strings members_in(std::string_view type) {
  std::string code;
  for (const auto line : lines(type)) {
    if (!trim(line).starts_with('#')) code += std::string(line) + "\n";
  }
  const std::string flat = mark_changes(code, "").text;
  const size_t open = flat.find('{');
  const size_t close = flat.rfind('}');
  if (open == std::string::npos || close == std::string::npos || close < open) return {};
  const std::string body = flat.substr(open + 1, close - open - 1);
  const char end = contains(body, ";") ? ';' : ',';
  Strings members;
  for (const auto member : split(body, end)) {
    if (!trim(member).empty()) members.push_back(std::string(trim(member)) + end);
  }
  return members;
}

Strings differing_members(const std::string& type, const std::string& other_type) {
  Strings ours = members_in(type);
  const Strings theirs = members_in(other_type);
  std::erase_if(ours, [&](const std::string& member) {
    const auto is_same = [&](const std::string& other) { return is_same_code(member, other); };
    return has(theirs, member) || std::ranges::any_of(theirs, is_same);
  });
  return ours;
}

// Where the body of a function, or of a macro with parameters, starts; else the text's size.
size_t start_of_body(const Declaration& entry) {
  const Tokens tokens = c_tokens(entry.text);
  const auto offset = [&](const char* at) { return static_cast<size_t>(at - entry.text.data()); };
  if (entry.text.starts_with('#')) {
    const bool has_parameters =
        tokens.size() > 3 && tokens[3] == "(" && tokens[2].end() == tokens[3].begin();
    const size_t close = has_parameters ? closing_bracket(tokens, 3) : tokens.size();
    return close < tokens.size() ? offset(tokens[close].end()) : entry.text.size();
  }
  const auto brace = std::ranges::find(tokens, "{");
  const bool is_function =
      brace != tokens.end() && brace != tokens.begin() && brace[-1] == ")" && tokens.back() == "}";
  return is_function ? offset(brace->begin()) : entry.text.size();
}

Strings body_lines(const Declaration& entry) {
  Strings found;
  for (auto line : lines(std::string_view(entry.text).substr(start_of_body(entry)))) {
    if (line.ends_with('\\')) line.remove_suffix(1);
    const std::string text = join(words(line), " ");
    if (!text.empty() && text != "{" && text != "}") found.push_back("  " + text);
  }
  return found;
}

}  // namespace

std::string first_difference(const std::string& ours, const std::string& theirs) {
  constexpr std::ptrdiff_t kAround = 8;
  const Strings tokens = words(ours);
  const Strings others = words(theirs);
  const auto at = std::ranges::mismatch(tokens, others).in1;
  const auto first = at - std::min(kAround, at - tokens.begin());
  const auto end = at + std::min(kAround, tokens.end() - at);
  return (first == tokens.begin() ? "" : "... ") + join({first, end}, " ") +
         (end == tokens.end() ? "" : " ...");
}

Strings declaration_lines(const Declaration& entry, const std::vector<Declaration>& others) {
  constexpr size_t kLongest = 120;
  if (entry.lacks_member) return {entry.text};
  const Declaration& paired = counterpart(entry, others);
  const std::string other = paired.text.substr(0, start_of_body(paired));
  const Marked marked = mark_changes(entry.text.substr(0, start_of_body(entry)), other);
  const size_t brace = marked.text.find('{');
  if (marked.text.size() <= kLongest || brace == std::string::npos || marked.text[0] == '#') {
    Strings found =
        marked.marks.empty() ? Strings{marked.text} : Strings{marked.text, marked.marks};
    const Strings theirs = body_lines(paired);
    for (const auto& line : body_lines(entry)) {
      if (!has(theirs, line)) found.push_back(line);
    }
    return found;
  }
  const std::string head = marked.text.substr(0, brace + 1);
  const Strings members = differing_members(entry.text, other);
  if (members.empty()) return {head + " ... }"};
  Strings found = {head + " ..."};
  for (const auto& member : members) found.push_back("  " + member);
  found.emplace_back("}");
  return found;
}

}  // namespace kfeat
