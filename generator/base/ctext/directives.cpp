#include "base/ctext/directives.hpp"

namespace kfeat {
namespace {

// Where a logical line ends in the white space and comments between two tokens, or npos.
size_t logical_line_end(std::string_view gap) {
  bool in_line_comment = false;
  for (size_t i = 0; i < gap.size(); ++i) {
    if (gap[i] == '\n' && (i == 0 || gap[i - 1] != '\\')) return i;
    if (gap.substr(i).starts_with("//")) in_line_comment = true;
    if (!in_line_comment && gap.substr(i).starts_with("/*"))
      i = std::min(gap.find("*/", i + 2), gap.size()) + 1;
  }
  return std::string_view::npos;
}

uint32_t newlines_in(std::string_view text) {
  return static_cast<uint32_t>(std::ranges::count(text, '\n'));
}

bool opens_group(std::string_view keyword) {
  return keyword == "if" || keyword == "ifdef" || keyword == "ifndef";
}

void link_branches(std::vector<Directive>& directives) {
  std::vector<size_t> open;  // The current branch of each open group, the innermost last.
  for (size_t i = 0; i < directives.size(); ++i) {
    const std::string_view keyword = directives[i].keyword;
    if (!open.empty()) directives[i].parent = open.back();
    if (opens_group(keyword)) {
      open.push_back(i);
    } else if (is_conditional(keyword) && !open.empty()) {
      directives[open.back()].branch_end = i;
      open.pop_back();
      if (keyword != "endif") open.push_back(i);
    }
  }
}

}  // namespace

std::vector<Directive> read_directives(std::string_view text) {
  std::vector<Directive> directives;
  CLexer lexer(text);
  const char* previous_end = text.data();
  uint32_t line = 1;
  bool starts_line = true;
  bool in_directive = false;
  for (;;) {
    std::string_view token = lexer.next();
    const std::string_view gap(previous_end, token.empty() ? text.end() : token.begin());
    const size_t line_end = logical_line_end(gap);
    if (in_directive) directives.back().last_line = line + newlines_in(gap.substr(0, line_end));
    if (token.empty()) break;
    // An unclosed literal, as in `#error don't`, has taken its line's end with it.
    if (token.ends_with('\n')) token.remove_suffix(1);
    line += newlines_in(gap);
    if (starts_line || line_end != std::string_view::npos) {
      in_directive = token == "#";
      if (in_directive) directives.push_back({.text = token, .line = line});
    } else if (in_directive) {
      Directive& directive = directives.back();
      directive.text = {directive.text.begin(), token.end()};
      if (directive.keyword.empty()) {
        directive.keyword = token;
      } else {
        directive.arguments.push_back(token);
      }
    }
    starts_line = false;
    line += newlines_in(token);
    previous_end = token.end();
  }
  link_branches(directives);
  return directives;
}

bool has_condition(std::string_view keyword) {
  return opens_group(keyword) || keyword == "elif" || keyword == "elifdef" || keyword == "elifndef";
}

bool is_conditional(std::string_view keyword) {
  return has_condition(keyword) || keyword == "else" || keyword == "endif";
}

}  // namespace kfeat
