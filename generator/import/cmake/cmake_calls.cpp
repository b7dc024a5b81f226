#include "import/cmake/cmake_calls.hpp"

namespace kfeat {
namespace {

// The end of the comment, quotation, bracket or word that starts at `at`.
size_t end_of_cmake_token(const std::string& text, size_t at) {
  const auto past = [&](std::string_view close, size_t from) {
    return std::min(text.find(close, from), text.size()) + close.size();
  };
  const size_t bracket = at + (text[at] == '#' ? 1 : 0);
  const size_t inner = std::min(text.find_first_not_of('=', bracket + 1), text.size());
  if (text[bracket] == '[' && text[inner] == '[')
    return past("]" + std::string(inner - bracket - 1, '=') + "]", inner);
  if (text[at] == '#') return past("\n", at);
  const bool quoted = text[at] == '"';
  const std::string_view stops = quoted ? "\"" : " \t\r\n()#\"";
  size_t end = at + (quoted ? 1 : 0);
  while (end < text.size() && !contains(stops, {&text[end], 1})) end += text[end] == '\\' ? 2 : 1;
  return quoted || end == at ? end + 1 : end;
}

void add_nesting(std::map<int, WrittenCall>& calls) {
  std::vector<std::vector<int>> blocks;
  Strings functions;
  for (auto& [line, call] : calls) {
    if (has(words("endif endwhile"), call.name) && !blocks.empty()) blocks.pop_back();
    if (has(words("endfunction endmacro"), call.name) && !functions.empty()) functions.pop_back();
    for (const auto& block : blocks) append(call.conditions, block);
    if (!functions.empty()) call.function = functions.back();
    if (call.name == "if" || call.name == "while") blocks.push_back({line});
    if (call.name == "elseif" && !blocks.empty()) blocks.back().push_back(line);
    if (has(words("function macro"), call.name))
      functions.push_back(call.arguments.empty() ? call.name : lower_case(call.arguments[0]));
  }
}

}  // namespace

std::map<int, WrittenCall> written_calls(const std::string& text) {
  std::map<int, WrittenCall> calls;
  int depth = 0;
  int line = 1;
  for (size_t at = 0, end = 0; at < text.size(); at = end) {
    end = end_of_cmake_token(text, at);
    const std::string token = text.substr(at, end - at);
    if (token == "(" || token == ")") {
      depth += token == "(" ? 1 : -1;
    } else if (depth == 0 && is_identifier(token)) {
      calls[line] = {lower_case(token)};
    } else if (depth > 0 && !calls.empty() && token[0] != '#' && !trim(token).empty()) {
      calls.rbegin()->second.arguments.push_back(token[0] == '"' ? token.substr(1, token.size() - 2)
                                                                 : token);
    }
    line += static_cast<int>(std::ranges::count(token, '\n'));
  }
  add_nesting(calls);
  return calls;
}

}  // namespace kfeat
