#include "matrix/definition.hpp"

#include "base/ctext/header_index.hpp"
#include "base/ctext/includes.hpp"

namespace kfeat {
namespace {

constexpr std::string_view kExpansionMark = "kfeat_expansion_follows";

bool is_one_of(std::string_view token, std::initializer_list<std::string_view> list) {
  return has(list, token);
}

bool is_plain_word(std::string_view token) {
  return is_identifier(token) && !is_c_keyword(token);
}

Tokens tokens_between(const Tokens& tokens, size_t first, size_t end) {
  return {tokens.begin() + static_cast<std::ptrdiff_t>(first),
          tokens.begin() + static_cast<std::ptrdiff_t>(std::min(end, tokens.size()))};
}

// Whether the token at `at` is the second half of an operator such as `<<`, which the lexer cuts
// up.
bool continues_operator(const Tokens& tokens, size_t at) {
  return at > 0 && tokens[at - 1].end() == tokens[at].begin() &&
         contains("<>=!&|+-*/%^", tokens[at - 1]) &&
         (tokens[at] == "=" || (tokens[at] == tokens[at - 1] && contains("<>&|+-", tokens[at])));
}

std::string spelt_out(const Tokens& tokens) {
  std::string text;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (i > 0 && !continues_operator(tokens, i)) text += ' ';
    text += tokens[i];
  }
  return text;
}

// Whether the token at `at` names a parameter, rather than a type or the thing that is declared.
bool names_a_parameter(const Tokens& tokens, size_t at, int depth) {
  if (depth == 0 || at + 1 == tokens.size() || !is_plain_word(tokens[at]) ||
      !is_one_of(tokens[at + 1], {",", ")", "["})) {
    return false;
  }
  size_t before = at - 1;
  bool is_pointer = false;
  for (; is_one_of(tokens[before], {"*", "const", "volatile"}); --before)
    is_pointer = is_pointer || tokens[before] == "*";
  if (tokens[before] == "(") return is_pointer && depth > 1;
  return is_identifier(tokens[before]) && !is_tag_keyword(tokens[before]);
}

class DefinitionReader {
 public:
  DefinitionReader(const HeaderIndex& index, const Toolchain& toolchain)
      : index_(index), toolchain_(toolchain) {}

  // A macro without parameters is what it expands to, and one with parameters is its body.
  void add_macro(const Declared& macro, const Tokens& expansion, Declaration& shown) {
    if (shown.text.ends_with("\n\t..."))
      shown.text = fmt::format("#define {}{}", macro.name, macro.definition);
    if (!macro.definition.starts_with('(')) return add_code(expansion, {});
    const Tokens tokens = c_tokens(macro.definition);
    const size_t close = closing_bracket(tokens, 0);
    Tokens parameters = tokens_between(tokens, 1, close);
    std::erase(parameters, ",");
    std::ranges::replace(parameters, std::string_view("..."), std::string_view("__VA_ARGS__"));
    if (parameters.size() > 1 && tokens[close - 1] == "..." && tokens[close - 2] != ",")
      parameters.pop_back();
    const Arity arity = macro_arity(macro.definition);
    add_text(fmt::format("#define({}{})", arity.parameters, arity.variadic ? ", ..." : ""));
    add_code(tokens_between(tokens, close + 1, tokens.size()), parameters, true);
  }

  void add_declared(const Declared& entry, Declaration& shown) {
    const HeaderIndex::Item* function = entry.kind == Entity::function ? body_of(entry) : nullptr;
    if (function == nullptr) {
      add_head(entry.span);
      if (shown.text.ends_with("\n\t...")) shown.text = written(entry.span).value_or(shown.text);
      return;
    }
    const Tokens parameters = add_head({function->span.first, function->body - 1});
    const std::string text = written(function->span).value_or("");
    const Tokens tokens = c_tokens(text);
    const auto brace = std::find(std::ranges::find(tokens, entry.name), tokens.end(), "{");
    const auto open = static_cast<size_t>(brace - tokens.begin());
    const bool is_written = open < tokens.size();
    shown.text = is_written ? text : index_.spell(function->span);
    // Only the preprocessor knows what an #if leaves, or what a macro that writes functions wrote.
    add_code(is_written && !has(tokens, "#")
                 ? tokens_between(tokens, open, closing_bracket(tokens, open) + 1)
                 : tokens_between(index_.tokens, function->body, function->span.last + 1),
             parameters);
  }

  // The expressions that may be integer constants.
  Strings candidates() const {
    Strings found;
    for (const auto& part : parts_) {
      if (!part.expression.empty()) append_new(found, part.expression);
    }
    return found;
  }

  std::string text(const std::map<std::string, std::string>& values) const {
    Strings kept;
    for (size_t i = 0; i < parts_.size();) {
      const auto value = values.find(parts_[i].expression);
      const bool is_known = value != values.end();
      if (is_known || !parts_[i].text.empty())
        kept.push_back(is_known ? value->second : parts_[i].text);
      i = is_known ? parts_[i].end : i + 1;
    }
    return join(kept, " ");
  }

 private:
  // Either a token, or an expression whose value, if it has one, replaces the parts before `end`.
  struct Part {
    std::string text;
    std::string expression;
    size_t end = 0;
  };

  void add_text(std::string text) { parts_.push_back({std::move(text)}); }

  const HeaderIndex::Item* body_of(const Declared& function) const {
    for (const auto& item : index_.items) {
      for (size_t i = item.span.first; i < item.body; ++i) {
        if (index_.tokens[i] == function.name && index_.tokens[i + 1] == "(") return &item;
        if (is_opener(index_.tokens[i])) i = closing_bracket(index_.tokens, i);
      }
    }
    return nullptr;
  }

  // The lines of the header that hold these tokens.
  std::optional<std::string> written(Span span) const {
    const Position first = index_.positions[span.first];
    const Position last = index_.positions[span.last];
    const std::string header =
        try_read(toolchain_.resolve(index_.files[first.file].path)).value_or("");
    const auto all = lines(header);
    if (first.file != last.file || first.line == 0 || first.line > last.line ||
        last.line > all.size()) {
      return std::nullopt;
    }
    return std::string(all[first.line - 1].begin(), all[last.line - 1].end());
  }

  // Adds a declaration as the compiler sees it, and gives the names of its parameters. Of its
  // attributes, only those that change a layout count.
  Tokens add_head(Span span) {
    const Tokens& all = index_.tokens;
    Tokens tokens;
    const auto is_attribute_at = [&](size_t i) {
      return i + 1 < all.size() && all[i].starts_with("__attribute");
    };
    for (size_t i = span.first; i <= span.last || (all[span.last] == "}" && is_attribute_at(i));
         ++i) {
      const Declared* entry = is_plain_word(all[i]) ? index_.find(std::string(all[i])) : nullptr;
      if (is_attribute_at(i)) {
        const Tokens attribute = tokens_between(all, i, closing_bracket(all, i + 1) + 1);
        if (contains_any(spelt_out(attribute),
                         {"( packed", "__packed__", "( aligned", "( __aligned__", ", aligned"}))
          append(tokens, attribute);
        i += attribute.size() - 1;
      } else if (entry != nullptr && entry->kind == Entity::enumerator && entry->name_token == i) {
        // As in an initializer, the name after the dot stays, and the other becomes its number.
        append(tokens, Tokens{".", all[i], "=", all[i]});
        i = entry->span.last + static_cast<size_t>(all[entry->span.last + 1] == ",");
      } else if (!is_one_of(all[i], {"extern", "static", "inline", "__inline__", "__inline"})) {
        tokens.push_back(all[i]);
      }
    }
    Tokens kept;
    Tokens parameters;
    int depth = 0;
    for (size_t i = 0; i < tokens.size(); ++i) {
      depth += static_cast<int>(tokens[i] == "(") - static_cast<int>(tokens[i] == ")");
      if (tokens[i] == "[") {
        const size_t close = closing_bracket(tokens, i);
        append(kept, tokens_between(tokens, i, close + 1));
        i = close;
      } else {
        (names_a_parameter(tokens, i, depth) ? parameters : kept).push_back(tokens[i]);
      }
    }
    add_code(kept, {});
    return parameters;
  }

  bool is_constant_name(std::string_view token) const {
    const Declared* entry = index_.find(std::string(token));
    return index_.find_macro(token) != nullptr ||
           (entry != nullptr && entry->kind == Entity::enumerator);
  }

  // Where an expression that starts at `at` and may be constant ends; `at` itself if there is none.
  // It is a name, a macro's call, a bracket, or all that stands between two separators.
  size_t end_of_constant(const Tokens& tokens, size_t at, const Tokens& parameters) const {
    const std::string_view before = at > 0 ? tokens[at - 1] : "(";
    const auto may_be_constant = [&](size_t end) {
      if (end <= at || end > tokens.size()) return false;
      if (end < tokens.size() && tokens[end] == "##") return false;
      const Tokens part = tokens_between(tokens, at, end);
      const auto is_value = [&](auto token) {
        return is_digit(token[0]) || is_constant_name(token);
      };
      return is_balanced(part) && std::ranges::any_of(part, is_value) &&
             std::ranges::none_of(part, [&](std::string_view token) {
               return has(parameters, token) || is_one_of(token, {"{", ";", "#", "##", "."}) ||
                      (is_plain_word(token) && !is_constant_name(token));
             });
    };
    if (is_one_of(before, {".", "->", "#", "##"})) return at;
    if (is_one_of(before, {"(", "[", ",", "return"})) {
      size_t end = at;
      for (; end < tokens.size() && !is_closer(tokens[end]) && !is_one_of(tokens[end], {",", ";"});
           ++end) {
        if (is_opener(tokens[end])) end = closing_bracket(tokens, end);
      }
      if (may_be_constant(end)) return end;
    }
    const size_t start = at + static_cast<size_t>(tokens[at] == "~" && at + 1 < tokens.size());
    size_t end = start + 1;
    if (tokens[start] == "(") {
      // The bracket of a call, or of an `if`, is not part of the value.
      if (start == at && at > 0 && (is_identifier(before) || is_closer(before))) return at;
      end = closing_bracket(tokens, start) + 1;
    } else if (!is_identifier_char(tokens[start][0])) {
      return at;
    } else if (end < tokens.size() && tokens[end] == "(") {
      end = closing_bracket(tokens, end) + 1;
    }
    return may_be_constant(end) ? end : at;
  }

  void add_code(const Tokens& tokens, const Tokens& parameters, bool in_macro = false) {
    std::multimap<size_t, size_t> open;  // The expressions, by the token before which each ends.
    for (size_t i = 0; i < tokens.size(); ++i) {
      if (continues_operator(tokens, i)) {
        parts_.back().text += tokens[i];
        continue;
      }
      if (const size_t end = end_of_constant(tokens, i, parameters); end > i) {
        const std::string expression = spelt_out(tokens_between(tokens, i, end));
        // Where a constant is shifted or multiplied, its width decides whether the result
        // overflows.
        if ((i > 0 && tokens[i - 1] == "*") ||
            (end + 1 < tokens.size() &&
             (tokens[end] == "*" || (tokens[end] == "<" && tokens[end + 1] == "<"))))
          parts_.push_back({"", fmt::format("8 * sizeof({})", expression), parts_.size() + 1});
        open.emplace(end, parts_.size());
        parts_.push_back({.expression = expression});
      }
      const auto parameter = std::ranges::find(parameters, tokens[i]);
      const bool is_other =
          !in_macro && i > 0 &&
          (is_one_of(tokens[i - 1], {".", "->"}) || is_tag_keyword(tokens[i - 1]));
      add_text(parameter == parameters.end() || is_other
                   ? std::string(tokens[i])
                   : fmt::format("${}", parameter - parameters.begin() + 1));
      for (auto [entry, last] = open.equal_range(i + 1); entry != last; ++entry)
        parts_[entry->second].end = parts_.size();
    }
  }

  const HeaderIndex& index_;
  const Toolchain& toolchain_;
  std::vector<Part> parts_;
};

// The preprocessed headers, and after `kExpansionMark` what the word expands to. The macros that
// tell where code stands get fixed values, since a moved line is no change.
std::string preprocess_with(const std::string& word, const Strings& includes, Engine& engine,
                            Runner& runner) {
  CompileJob job{fmt::format("{}\n{} {}\n", include_lines(includes), kExpansionMark, word),
                 Stage::preprocess,
                 {"-dD", "-w"}};
  for (const std::string macro : {"__LINE__", "__COUNTER__", "__FILE__"})
    append(job.flags, Strings{"-U" + macro, "-D" + macro + (macro == "__FILE__" ? "=\"\"" : "=0")});
  std::string text;
  engine.compiler_for().submit(job, [&](const Compiled& compiled) {
    if (compiled.succeeded) text = try_read(compiled.output).value_or("");
  });
  runner.wait();
  if (!contains(text, kExpansionMark))
    throw broken("cannot compare {}: the preprocessor fails on it or on its headers", word);
  return text;
}

// The values of those expressions that the compiler takes for integer constants.
std::map<std::string, std::string> integer_values(const Strings& expressions,
                                                  const Strings& includes, Engine& engine) {
  Probes probes;
  for (const auto& expression : expressions) {
    probes.push_back({{.kind = Kind::value, .subject = expression, .file_includes = includes},
                      fmt::format("VALUE_{}", probes.size()),
                      "",
                      "--name"});
  }
  std::map<std::string, std::string> values;
  if (probes.empty()) return values;
  const Report report = engine.run(probes);
  for (const auto& probe : probes) {
    const Result& result = *report.find(probe.name);
    if (result.answer == Answer::skipped)
      throw broken("cannot tell the value of {}: {}", probe.subject, result.reason);
    if (!result.value.empty()) values[probe.subject] = result.value;
  }
  return values;
}

}  // namespace

Definition read_definition(const CName& name, const NameLookup& found, Engine& engine,
                           Runner& runner) {
  const std::string& word = found.declarations.front().name;
  const std::string text = preprocess_with(word, found.includes, engine, runner);
  const size_t mark = text.rfind(kExpansionMark);
  const HeaderIndex index(text.substr(0, mark));
  Tokens expansion;
  for (const auto line : lines(std::string_view(text).substr(mark + kExpansionMark.size()))) {
    if (!line.starts_with("# ")) append(expansion, c_tokens(line));
  }

  Definition definition{.declarations = found.declarations};
  DefinitionReader reader(index, engine.target().toolchain());
  bool may_be_number = false;
  for (size_t i = 0; i < definition.declarations.size(); ++i) {
    Declaration& shown = definition.declarations[i];
    const Declared* macro = shown.text.starts_with('#') ? index.find_macro(shown.name) : nullptr;
    const std::string& spelling = found.spellings[i];
    const Declared* entry =
        index.find(name.member.empty() && !contains(spelling, " ") ? shown.name : spelling);
    if (macro != nullptr) {
      reader.add_macro(*macro, expansion, shown);
      may_be_number = !macro->definition.starts_with('(') && !expansion.empty();
    } else if (entry != nullptr) {
      reader.add_declared(
          name.member.empty() ? *entry : index.walk_members(*entry, found.member).reached, shown);
      may_be_number = may_be_number || entry->kind == Entity::enumerator;
    } else {
      throw broken("cannot compare {}: its declaration cannot be read", name.text());
    }
  }
  Strings expressions = reader.candidates();
  if (may_be_number) append_new(expressions, word);
  const auto values = integer_values(expressions, found.includes, engine);
  if (may_be_number && values.contains(word)) definition.value = values.at(word);
  // A macro that becomes an enumerator of the same number has only been spelt anew.
  const bool is_only_a_number =
      !definition.value.empty() &&
      std::ranges::none_of(found.spellings, [](const auto& text) { return contains(text, " "); });
  definition.tokens = is_only_a_number ? definition.value : reader.text(values);
  return definition;
}

}  // namespace kfeat
