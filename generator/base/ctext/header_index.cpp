#include "base/ctext/header_index.hpp"

#include <fmt/format.h>

namespace kfeat {
namespace {

bool is_attribute(std::string_view token) {
  return token.starts_with("__attribute") || token == "asm" || token == "__asm__" ||
         token == "__asm" || token == "_Alignas";
}

bool is_name(std::string_view token) {
  return is_identifier(token) && !is_c_keyword(token);
}

}  // namespace

HeaderIndex::HeaderIndex(std::string text) : text_(std::move(text)) {
  files.push_back({});
  read(text_);
  own_ = {tokens.size(), directives.size(), files.size(), items.size()};
}

void HeaderIndex::set_extension(std::string text) {
  for (; !changed_macros_.empty(); changed_macros_.pop_back()) {
    const auto& [name, before] = changed_macros_.back();
    macros.erase(name);
    if (before) macros.emplace(before->name, *before);
  }
  std::erase_if(declared,
                [&](const auto& entry) { return entry.second.name_token >= own_.tokens; });
  tokens.resize(own_.tokens);
  positions.resize(own_.tokens);
  directives.resize(own_.directives);
  files.resize(own_.files);
  items.resize(own_.items);
  extension_ = std::move(text);
  read(extension_);
}

void HeaderIndex::read(std::string_view text) {
  const size_t first = tokens.size();
  read_lines(text);
  read_items(first);
}

void HeaderIndex::read_lines(std::string_view text) {
  std::unordered_map<std::string, uint32_t> numbers;
  for (uint32_t i = 1; i < files.size(); ++i) numbers.emplace(files[i].path, i);
  Position at;
  for (const auto line : lines(text)) {
    const OutputLine read = read_output_line(line);
    if (read.kind == OutputLine::Kind::line_marker) {
      if (read.enters) directives.push_back(at);
      const auto [entry, added] = numbers.try_emplace(std::string(read.name), files.size());
      if (added) files.push_back({std::string(read.name), at.file == 0 ? entry->second : at.file});
      at = {entry->second, read.number};
      continue;
    }
    if (read.kind != OutputLine::Kind::code) {
      read_directive(read, at);
    } else {
      CLexer lexer(line);
      for (auto token = lexer.next(); !token.empty(); token = lexer.next()) {
        tokens.push_back(token);
        positions.push_back(at);
      }
    }
    ++at.line;
  }
}

void HeaderIndex::read_directive(const OutputLine& line, Position position) {
  directives.push_back(position);
  if (!extension_.empty() && !line.name.empty()) {
    const Declared* before = find_macro(line.name);
    changed_macros_.emplace_back(line.name,
                                 before != nullptr ? std::optional(*before) : std::nullopt);
  }
  if (line.kind == OutputLine::Kind::undef) macros.erase(line.name);
  if (line.kind != OutputLine::Kind::define) return;
  macros[line.name] = {
      .kind = Entity::macro, .name = line.name, .position = position, .definition = line.text};
}

size_t HeaderIndex::skip_attributes(size_t at) const {
  while (at + 1 < tokens.size() && is_attribute(tokens[at]) && tokens[at + 1] == "(") {
    at = closing_bracket(tokens, at + 1) + 1;
  }
  return std::min(at, tokens.size() - 1);
}

void HeaderIndex::read_items(size_t first) {
  bool has_parameters = false;  // the last thing seen, but for attributes, is a bracketed list
  bool initialized = false;
  for (size_t i = first; i < tokens.size(); ++i) {
    i = skip_attributes(i);
    const bool body = tokens[i] == "{" && has_parameters && !initialized;
    const size_t start = i;
    has_parameters = tokens[i] == "(";
    initialized = initialized || tokens[i] == "=";
    if (is_opener(tokens[i])) i = std::min(closing_bracket(tokens, i), tokens.size() - 1);
    if (!body && tokens[i] != ";") continue;
    items.push_back({{first, i}, body ? start : 0});
    const Span head{first, body ? start - 1 : i};
    read_tags(head);
    for (const auto& entry : declarators(head)) add(std::string(entry.name), entry);
    first = i + 1;
    initialized = false;
  }
}

void HeaderIndex::add(std::string key, Declared entry) {
  entry.position = positions[entry.name_token];
  const auto [begin, end] = declared.equal_range(key);
  for (auto other = begin; other != end; ++other) {
    if (other->second.position.file == entry.position.file) return;
  }
  declared.emplace(std::move(key), entry);
}

void HeaderIndex::read_tags(Span span) {
  for (size_t i = span.first; i < span.last; ++i) {
    if (!is_tag_keyword(tokens[i])) continue;
    const size_t name = skip_attributes(i + 1);
    const size_t open = tokens[name] == "{" ? name : name + 1;
    if (open > span.last || tokens[open] != "{") continue;
    const size_t close = std::min(closing_bracket(tokens, open), span.last);
    if (open != name)
      add(fmt::format("{} {}", tokens[i], tokens[name]),
          {Entity::tag, tokens[name], {i, close}, {}, name});
    if (tokens[i] != "enum") continue;
    for (size_t start = open + 1, at = start; at <= close; ++at) {
      if (is_opener(tokens[at])) at = closing_bracket(tokens, at);
      if (at < close && tokens[at] != ",") continue;
      if (at > start && at <= close)
        add(std::string(tokens[start]),
            {Entity::enumerator, tokens[start], {start, at - 1}, {}, start});
      start = at + 1;
    }
  }
}

// The declared name is the last one before the parameters, the array bounds or the end. A bracket
// that opens with '*' or holds a lone name before further brackets is part of the declarator.
std::vector<Declared> HeaderIndex::declarators(Span span) const {
  std::vector<Declared> found;
  Declared entry{.span = span};
  bool is_typedef = false;
  bool complete = false;
  for (size_t i = span.first; i <= span.last + 1; ++i) {
    if (i <= span.last) i = skip_attributes(i);
    const std::string_view token = i <= span.last ? tokens[i] : ";";
    const std::string_view next = i < span.last ? tokens[skip_attributes(i + 1)] : "";
    if (token == "," || token == ";") {
      if (is_typedef) entry.kind = Entity::type_name;
      if (!entry.name.empty()) found.push_back(entry);
      entry = {.span = span, .is_static = entry.is_static};
      complete = false;
    } else if (token == "(" && !complete &&
               !(i > span.first && is_c_keyword(tokens[i - 1]) &&
                 contains(tokens[i - 1], "typeof")) &&
               (next == "*" ||
                (i + 3 <= span.last && tokens[i + 2] == ")" && tokens[i + 3] == "("))) {
      continue;
    } else if (is_opener(token)) {
      const bool follows_name = !entry.name.empty() && !complete;
      if (token == "(" && follows_name && i <= entry.name_token + 2 &&
          (entry.name_token == 0 || tokens[entry.name_token - 1] != "*"))
        entry.kind = Entity::function;
      if (token == "(" && follows_name && i == entry.name_token + 1) entry.kind = Entity::function;
      complete = complete || (follows_name && token != "{");
      i = closing_bracket(tokens, i);
    } else if (token == "=" || token == ":") {
      complete = true;
    } else if (is_tag_keyword(token) && next != "{") {
      i = skip_attributes(i + 1);
    } else if (is_name(token) && !complete) {
      entry.name = token;
      entry.name_token = i;
    }
    is_typedef = is_typedef || token == "typedef";
    entry.is_static = entry.is_static || token == "static";
  }
  return found;
}

const Declared* HeaderIndex::find(const std::string& name) const {
  const Declared* first = nullptr;
  const auto [begin, end] = declared.equal_range(name);
  for (auto entry = begin; entry != end; ++entry) {
    if (first == nullptr || entry->second.name_token < first->name_token) first = &entry->second;
  }
  return first;
}

const Declared* HeaderIndex::find_macro(std::string_view name) const {
  const auto found = macros.find(name);
  return found == macros.end() ? nullptr : &found->second;
}

std::vector<Declared> HeaderIndex::members(const Declared& owner) const {
  size_t open = owner.span.first;
  while (open <= owner.span.last && tokens[open] != "{") ++open;
  if (open > owner.span.last) {
    for (size_t i = owner.span.first; i < owner.name_token; ++i) {
      const bool tagged = is_tag_keyword(tokens[i]);
      const Declared* type =
          find(tagged ? fmt::format("{} {}", tokens[i], tokens[i + 1]) : std::string(tokens[i]));
      if (type != nullptr &&
          (tagged || (type->kind == Entity::type_name && type->name_token < owner.name_token))) {
        return members(*type);
      }
      if (tagged) break;
    }
    return {};
  }
  std::vector<Declared> found;
  const size_t close = std::min(closing_bracket(tokens, open), owner.span.last);
  for (size_t start = open + 1, at = start; at < close; ++at) {
    if (is_opener(tokens[at])) at = closing_bracket(tokens, at);
    if (at >= close || tokens[at] != ";") continue;
    std::vector<Declared> named = declarators({start, at});
    if (named.empty()) named = members({.span = {start, at}, .name_token = start});
    for (auto& member : named) {
      member.kind = Entity::member;
      member.position = positions[member.name_token];
    }
    append(found, named);
    start = at + 1;
  }
  return found;
}

MemberWalk HeaderIndex::walk_members(const Declared& type, std::string_view path) const {
  MemberWalk walk{type};
  for (const auto step : c_tokens(path)) {
    if (!is_identifier(step)) continue;
    const Declared* macro = find_macro(step);
    if (walk.alias == nullptr && macro != nullptr && !macro->definition.starts_with('('))
      walk.alias = macro;
    const auto all = members(walk.reached);
    const auto found =
        std::ranges::find_if(all, [&](const Declared& entry) { return entry.name == step; });
    if (found == all.end()) return {walk.reached, step, walk.alias};
    walk.reached = *found;
  }
  return walk;
}

std::string HeaderIndex::spell(Span span) const {
  std::string text;
  for (size_t i = span.first; i <= span.last; ++i) {
    i = skip_attributes(i);
    if (i > span.last) break;
    if (!text.empty() && tokens[i - 1].end() != tokens[i].begin()) text += ' ';
    text += tokens[i];
  }
  return text;
}

}  // namespace kfeat
