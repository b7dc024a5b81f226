#include "import/autoconf/m4_file.hpp"

namespace kfeat {
namespace {

bool opens_comment(std::string_view text, size_t at) {
  const char before = at == 0 ? '\n' : text[at - 1];
  if (text[at] == '#') return contains(" \t\n)", {&before, 1});
  return text.substr(at).starts_with("dnl") && !is_identifier_char(before) &&
         (at + 3 == text.size() || !is_identifier_char(text[at + 3]));
}

// A comment ends with its line, or with the quotation that it is in.
std::string without_m4_comments(std::string text) {
  for (size_t at = 0; at < text.size(); ++at) {
    if (!opens_comment(text, at)) continue;
    for (int depth = 0; at < text.size() && text[at] != '\n'; text[at++] = ' ') {
      if (text[at] == '[') ++depth;
      if (text[at] == ']' && --depth < 0) break;
    }
  }
  return text;
}

}  // namespace

bool has_whole_word(std::string_view text, std::string_view word) {
  for (size_t at = 0; (at = text.find(word, at)) != std::string_view::npos; ++at) {
    const size_t end = at + word.size();
    if ((at == 0 || !is_identifier_char(text[at - 1])) &&
        (end == text.size() || !is_identifier_char(text[end])))
      return true;
  }
  return false;
}

M4File::M4File(std::string text) : code(without_m4_comments(text)), text_(std::move(text)) {
  line_starts_.push_back(0);
  for (size_t at = 0; at < text_.size(); ++at) {
    if (text_[at] == '\n') line_starts_.push_back(at + 1);
  }
  for (M4Call& call : calls(words("AC_DEFUN AC_DEFUN_ONCE m4_defun m4_define define"))) {
    const bool is_inner = !macros.empty() && macros.back().spans(call.line);
    const size_t comma = std::min(call.arguments.find(','), call.arguments.size());
    call.is_defun = !call.name.ends_with("define");
    call.name = trim(replace_all(replace_all(call.arguments.substr(0, comma), "[", ""), "]", ""));
    call.arguments.erase(0, comma);
    if (is_identifier(call.name) && (call.is_defun || !is_inner))
      (is_inner ? inner_macros_ : macros).push_back(std::move(call));
  }
}

size_t M4File::line_of(size_t offset) const {
  return static_cast<size_t>(std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin());
}

// Parentheses count only outside quotes, and quotes count in comments too.
size_t M4File::closing_parenthesis(size_t open) const {
  int quotes = 0;
  int parentheses = 0;
  for (size_t at = open; at < text_.size(); ++at) {
    if (text_[at] == '[') ++quotes;
    if (text_[at] == ']' && --quotes < 0) return at;
    if (quotes == 0 && code[at] == '(') ++parentheses;
    if (quotes == 0 && code[at] == ')' && --parentheses == 0) return at;
  }
  return text_.size();
}

std::vector<M4Call> M4File::calls(const Strings& names) const {
  std::vector<M4Call> found;
  for (size_t open = 0; (open = code.find('(', open)) != std::string::npos; ++open) {
    size_t start = open;
    while (start > 0 && is_identifier_char(code[start - 1])) --start;
    const std::string name = code.substr(start, open - start);
    if (!has(names, name)) continue;
    const size_t close = closing_parenthesis(open);
    found.push_back({name, line_of(open), line_of(close), code.substr(open + 1, close - open - 1),
                     false, start, std::min(close + 1, code.size())});
  }
  return found;
}

std::vector<M4Call> M4File::mentions(const std::set<std::string>& names) const {
  std::vector<M4Call> found;
  for (size_t at = 0; at < code.size(); ++at) {
    const size_t start = at;
    while (at < code.size() && is_identifier_char(code[at])) ++at;
    if (at == start) continue;
    const std::string name = code.substr(start, at - start);
    if (names.contains(name))
      found.push_back({name, line_of(start), line_of(start), "", false, start, at});
  }
  return found;
}

std::vector<M4Call> M4File::definitions() const {
  std::vector<M4Call> all = macros;
  append(all, inner_macros_);
  return all;
}

size_t M4File::last_line_of_call(size_t line) const {
  if (line == 0 || line > line_starts_.size()) return line;
  const size_t open = code.find('(', line_starts_[line - 1]);
  return open == std::string::npos || line_of(open) != line ? line
                                                            : line_of(closing_parenthesis(open));
}

const M4Call* M4File::macro_at(size_t line) const {
  const auto found =
      std::ranges::find_if(macros, [&](const M4Call& macro) { return macro.spans(line); });
  return found == macros.end() ? nullptr : &*found;
}

const M4Call* M4File::inner_macro_at(size_t line) const {
  const auto found = std::find_if(inner_macros_.rbegin(), inner_macros_.rend(),
                                  [&](const M4Call& macro) { return macro.spans(line); });
  return found == inner_macros_.rend() ? nullptr : &*found;
}

}  // namespace kfeat
