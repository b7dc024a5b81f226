#include "drift/source/uses.hpp"

#include "base/ctext/includes.hpp"
#include "base/ctext/tokens.hpp"

namespace kfeat {
namespace {

int count_arguments(const Tokens& tokens, size_t open) {
  const auto arguments = call_arguments(tokens, open);
  const bool passed_on = std::ranges::any_of(arguments, [](const Tokens& argument) {
    for (size_t i = 0; i < argument.size(); ++i) {
      if (is_opener(argument[i])) i = closing_bracket(argument, i);
      if (i < argument.size() && argument[i] == "__VA_ARGS__") return true;
    }
    return false;
  });
  return passed_on ? -1 : static_cast<int>(arguments.size());
}

// Whether the name at `at` follows a type: `int name`, `u32 name` or `struct x *name`.
bool follows_type(const Tokens& tokens, size_t at) {
  size_t type = at;
  while (type > 0 && tokens[type - 1] == "*") --type;
  if (type-- == 0 || !is_identifier(tokens[type]) ||
      has(Tokens{"return", "else", "case", "goto", "sizeof", "do"}, tokens[type])) {
    return false;
  }
  return type + 1 == at || is_c_keyword(tokens[type]) ||
         (type > 0 && has(Tokens{"struct", "union", "const", ";", "{"}, tokens[type - 1]));
}

// The variables and parameters that are in scope, as the tokens outside directives go by.
class Locals {
 public:
  void pass(std::string_view token) {
    if (token == "{") ++depth_;
    if (token == "}") --depth_;
    // A parameter is declared outside the braces, and ends with them or with its prototype.
    const bool ends_declaration = depth_ <= 0 && (token == "}" || token == ";");
    std::erase_if(in_scope_,
                  [&](const auto& local) { return ends_declaration || local.second > depth_; });
    depth_ = std::max(depth_, 0);
  }
  void declare(std::string_view name) {
    in_scope_.emplace_back(name, depth_);
    anywhere.insert(name);
  }
  bool hides(std::string_view name) const {
    return std::ranges::any_of(in_scope_, [&](const auto& local) { return local.first == name; });
  }

  std::set<std::string_view> anywhere;

 private:
  std::vector<std::pair<std::string_view, int>> in_scope_;
  int depth_ = 0;
};

// The parameters of the macro whose name is the token at `at`.
Tokens parameters_of(const Tokens& tokens, size_t at) {
  if (at + 1 == tokens.size() || tokens[at + 1] != "(" ||
      tokens[at].end() != tokens[at + 1].begin())
    return {};
  return {tokens.begin() + static_cast<long>(at + 1),
          tokens.begin() + static_cast<long>(closing_bracket(tokens, at + 1))};
}

}  // namespace

Uses::Uses(const std::vector<fs::path>& folders) {
  for (const auto& folder : folders) {
    for (const auto& path : source_files(folder)) {
      if ((path.extension() != ".c" && path.extension() != ".h") ||
          by_path_.contains(real_path(path)))
        continue;
      by_path_[real_path(path)] = &files.emplace_back(path.lexically_normal());
      read(files.back());
    }
  }
  const auto has_text = [&](std::string_view text) {
    return std::ranges::any_of(files, [&](const auto& file) { return contains(file.text, text); });
  };
  is_gpl = !has_text("MODULE_LICENSE") || has_text("GPL\")") || has_text("(\"GPL");
}

const SourceFile* Uses::file_at(const fs::path& path) const {
  const auto found = by_path_.find(real_path(path));
  return found == by_path_.end() ? nullptr : found->second;
}

std::set<std::string> Uses::identifiers() const {
  std::set<std::string> all;
  for (const auto& file : files) all.merge(identifiers_in(file.text));
  return all;
}

void Uses::read(const SourceFile& file) {
  for (const auto& reference : header_references(file.text)) {
    if (reference.use != HeaderReference::Use::include || reference.name.empty()) continue;
    const auto before = std::string_view(file.text).substr(0, reference.begin);
    headers[reference.name].push_back(
        {&file, 1 + static_cast<uint32_t>(std::ranges::count(before, '\n'))});
  }
  Tokens tokens;
  for (const auto& token : file.tokens) tokens.push_back(token.text);
  Locals locals;
  Tokens parameters;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const SourceToken& token = file.tokens[i];
    Use use{&file, token.line, token.macro};
    if (token.directive.empty()) locals.pass(token.text);
    const bool names_macro = token.text.data() == token.macro.data();
    if (names_macro) parameters = parameters_of(tokens, i);
    if ((!token.directive.empty() && token.directive != "define") || names_macro ||
        !is_identifier(token.text) || is_c_keyword(token.text) ||
        (!token.macro.empty() && has(parameters, token.text))) {
      continue;
    }
    const std::string_view before = i > 0 ? tokens[i - 1] : "";
    if (is_tag_keyword(before)) {
      names[fmt::format("{} {}", before, token.text)].push_back(use);
      continue;
    }
    use.is_member = before == "." || before == "->";
    if (i + 1 < tokens.size() && tokens[i + 1] == "(") {
      use.arguments = count_arguments(tokens, i + 1);
      const size_t close = closing_bracket(tokens, i + 1);
      if (close < tokens.size()) use.last_line = file.tokens[close].line;
    } else if (token.directive.empty() && i > 0 && file.tokens[i - 1].directive.empty() &&
               follows_type(tokens, i) && i + 1 < tokens.size() &&
               has(Tokens{"=", ";", ",", ")", "["}, tokens[i + 1])) {
      locals.declare(token.text);
    }
    use.is_local = locals.hides(token.text);
    names[std::string(token.text)].push_back(use);
  }
  // A macro may be used in any of the file's functions.
  for (const auto name : locals.anywhere) {
    for (auto& use : names.at(std::string(name)))
      use.is_local = use.is_local || (use.file == &file && !use.macro.empty());
  }
}

}  // namespace kfeat
