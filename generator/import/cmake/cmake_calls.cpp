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

// A command that leaves a loop, a function or a file lends its conditions to all that it may pass
// over. In a loop, that includes the commands before it.
void add_early_exits(std::map<int, WrittenCall>& calls) {
  std::vector<std::pair<int, int>> loops;  // Their first and last lines, inner ones first.
  std::vector<int> open;
  for (const auto& [line, call] : calls) {
    if (call.name == "foreach" || call.name == "while") open.push_back(line);
    if ((call.name != "endforeach" && call.name != "endwhile") || open.empty()) continue;
    loops.emplace_back(open.back(), line);
    open.pop_back();
  }
  for (const auto& [line, leaving] : calls) {
    if (!has(words("return break continue"), leaving.name)) continue;
    const std::vector<int> conditions = leaving.conditions;
    int first = line;
    int last = calls.rbegin()->first;
    for (const auto& loop : loops) {
      if (line < loop.first || line > loop.second) continue;
      first = loop.first;
      if (leaving.name == "return") continue;
      last = loop.second;
      break;
    }
    for (auto at = calls.upper_bound(first); at != calls.upper_bound(last); ++at) {
      std::vector<int>& own = at->second.conditions;
      for (const int condition : conditions) {
        if (at->second.function == leaving.function && !has(own, condition))
          own.insert(own.begin(), condition);
      }
    }
  }
}

// A semicolon does not split after a backslash, or inside square brackets.
Strings list_elements(const std::string& list) {
  Strings elements(1);
  int brackets = 0;
  for (size_t at = 0; at < list.size(); ++at) {
    if (list[at] == '[') ++brackets;
    if (list[at] == ']') --brackets;
    if (list[at] == ';' && brackets == 0) {
      elements.emplace_back();
      continue;
    }
    if (list.compare(at, 2, "\\;") == 0) ++at;
    elements.back() += list[at];
  }
  std::erase(elements, "");
  return elements;
}

}  // namespace

std::optional<Strings> real_arguments(const Strings& traced, const WrittenCall& written) {
  const bool lines_up = traced.size() == written.quoted.size();
  Strings real;
  for (size_t i = 0; i < traced.size(); ++i)
    append(real, lines_up && written.quoted[i] ? Strings{traced[i]} : list_elements(traced[i]));
  if (!lines_up && real != traced) return std::nullopt;
  return real;
}

std::map<int, WrittenCall> written_calls(const std::string& text) {
  std::map<int, WrittenCall> calls;
  int depth = 0;
  int line = 1;
  for (size_t at = 0, end = 0; at < text.size(); at = end) {
    end = end_of_cmake_token(text, at);
    const std::string token = text.substr(at, end - at);
    if (token == "(" || token == ")") {
      depth += token == "(" ? 1 : -1;
      if (!calls.empty()) calls.rbegin()->second.last_line = line;
    } else if (depth == 0 && is_identifier(token)) {
      calls[line] = {lower_case(token)};
    } else if (depth > 0 && !calls.empty() && token[0] != '#' && !trim(token).empty()) {
      calls.rbegin()->second.arguments.push_back(token[0] == '"' ? token.substr(1, token.size() - 2)
                                                                 : token);
      calls.rbegin()->second.quoted.push_back(token[0] == '"' || token.starts_with("[[") ||
                                              token.starts_with("[="));
    }
    line += static_cast<int>(std::ranges::count(token, '\n'));
  }
  add_nesting(calls);
  add_early_exits(calls);
  return calls;
}

}  // namespace kfeat
