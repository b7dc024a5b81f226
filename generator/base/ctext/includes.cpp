#include "base/ctext/includes.hpp"

#include <filesystem>
#include <map>

#include "base/ctext/tokens.hpp"

namespace kfeat {
namespace {

// Completes the reference from `rest`, the part of the text at which a header's name should stand.
HeaderReference with_name(HeaderReference found, std::string_view rest, std::string_view text) {
  if (!rest.starts_with('<') && !rest.starts_with('"')) return found;
  const size_t close = std::min(rest.find_first_of("\">\n", 1), rest.size());
  found.form = rest[0] == '<' ? HeaderReference::Form::angled : HeaderReference::Form::quoted;
  found.name = rest.substr(1, close - 1);
  found.end = std::min(text.size(), text.size() - rest.size() + close + 1);
  return found;
}

}  // namespace

std::vector<HeaderReference> header_references(std::string_view text) {
  using Use = HeaderReference::Use;
  std::vector<HeaderReference> found;
  // Most headers name others only in their first lines, so the rest need not be read.
  const size_t last = text.rfind("include");
  if (last == std::string_view::npos) return found;
  CLexer lexer(text);
  std::string_view before;  // the previous token, but for an opening bracket
  for (auto token = lexer.next(); !token.empty() && token.data() <= text.data() + last;
       token = lexer.next()) {
    if (before == "#" && (token == "include" || token == "include_next")) {
      const Use use = token == "include" ? Use::include : Use::include_next;
      const auto begin = static_cast<size_t>(before.data() - text.data());
      found.push_back(with_name({.use = use, .begin = begin}, lexer.rest(), text));
    } else if (token.starts_with("__has_include") &&
               !has(Tokens{"defined", "ifdef", "ifndef", "define", "undef"}, before)) {
      CLexer ahead = lexer;
      const auto begin = static_cast<size_t>(token.data() - text.data());
      const std::string_view rest = ahead.next() == "(" ? ahead.rest() : "";
      found.push_back(with_name({.use = Use::has_include, .begin = begin}, rest, text));
    }
    if (token != "(") before = token;
  }
  return found;
}

Strings included_headers(std::string_view text) {
  Strings names;
  for (const auto& reference : header_references(text)) {
    if (reference.is_plain_include())
      names.push_back(std::filesystem::path(reference.name).lexically_normal());
  }
  return names;
}

Strings take_leading_includes(std::string& text) {
  std::string gaps;  // the white space and comments between the lines that are taken
  size_t end = 0;
  for (const auto& reference : header_references(text)) {
    const std::string_view gap = std::string_view(text).substr(end, reference.begin - end);
    if (!reference.is_plain_include() || !CLexer(gap).rest().empty() ||
        text[reference.end - 1] != '>')
      break;
    gaps += gap;
    end = reference.end;
  }
  Strings names = included_headers(std::string_view(text).substr(0, end));
  text.replace(0, end, gaps);
  return names;
}

std::string take_leading_defines(std::string& text) {
  std::string defines;
  std::map<std::string, std::string> seen;
  for (size_t at = 0;;) {
    at = text.size() - CLexer(std::string_view(text).substr(at)).rest().size();
    const std::string line = first_line(std::string_view(text).substr(at));
    const Tokens tokens = c_tokens(line);
    if (tokens.size() < 3 || tokens[0] != "#" || tokens[1] != "define" ||
        !is_identifier(tokens[2]) || is_c_keyword(tokens[2]) || tokens[2] == "defined" ||
        line[static_cast<size_t>(tokens[2].data() - line.data()) + tokens[2].size()] == '(' ||
        contains_any(line, {"\\", "/*", "??", "__VA_"}) || std::ranges::count(line, '"') % 2 != 0 ||
        contains(line, "'") || has(tokens, "##") ||
        seen.try_emplace(std::string(tokens[2]), line).first->second != line)
      return defines;
    defines += line + "\n";
    text.erase(at, line.size());
  }
}

Strings defined_names(std::string_view defines) {
  Strings names;
  for (const auto line : lines(defines)) names.emplace_back(c_tokens(line).at(2));
  return names;
}

std::string include_lines(const Strings& names) {
  std::string text;
  for (const auto& name : names) text.append("#include <").append(name).append(">\n");
  return text;
}

}  // namespace kfeat
