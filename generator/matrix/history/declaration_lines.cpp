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

}  // namespace

bool declare_the_same(const Declaration& a, const Declaration& b) {
  if (a.text.starts_with('#') != b.text.starts_with('#')) return false;
  // A macro without parameters is its value.
  if (a.text.starts_with('#') && !contains(a.text, a.name + "("))
    return c_tokens(a.text) == c_tokens(b.text);
  return is_same_code(a.text, b.text);
}

Strings declaration_lines(const Declaration& entry, const std::vector<Declaration>& others) {
  constexpr size_t kLongest = 120;
  if (entry.lacks_member) return {entry.text};
  const std::string& other = counterpart(entry, others).text;
  const Marked marked = mark_changes(entry.text, other);
  const size_t brace = marked.text.find('{');
  if (marked.text.size() <= kLongest || brace == std::string::npos || marked.text[0] == '#')
    return marked.marks.empty() ? Strings{marked.text} : Strings{marked.text, marked.marks};
  const std::string head = marked.text.substr(0, brace + 1);
  const Strings members = differing_members(entry.text, other);
  if (members.empty()) return {head + " ... }"};
  Strings found = {head + " ..."};
  for (const auto& member : members) found.push_back("  " + member);
  found.emplace_back("}");
  return found;
}

}  // namespace kfeat
