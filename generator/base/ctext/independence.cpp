#include "base/ctext/independence.hpp"

#include <utility>

namespace kfeat {
namespace {

bool is_own_word(std::string_view token) {
  return is_identifier(token) && !is_c_keyword(token);
}

constexpr size_t kModuleLineTokens = 5;

// Whether the tokens from `at` on are like `MODULE_LICENSE("GPL");`, and that macro's only use.
bool is_module_line(const Tokens& tokens, size_t at) {
  return at + kModuleLineTokens <= tokens.size() &&
         has(Tokens{"MODULE_LICENSE", "MODULE_AUTHOR", "MODULE_DESCRIPTION", "MODULE_VERSION"},
             tokens[at]) &&
         tokens[at + 1] == "(" && tokens[at + 2].starts_with('"') && tokens[at + 3] == ")" &&
         tokens[at + 4] == ";" && std::ranges::count(tokens, tokens[at]) == 1;
}

class ScopeReader {
 public:
  explicit ScopeReader(std::string_view text) : text_(text) {}

  std::optional<FileScope> read() {
    if (!read_tokens() || !is_balanced(tokens_)) return std::nullopt;
    for (size_t at = 0; at < tokens_.size();) {
      if (!read_module_line(at) && !read_declaration(at)) return std::nullopt;
    }
    for (const auto& tag : scope_.new_tags) {
      scope_.old_tags.erase("struct " + tag);
      scope_.old_tags.erase("union " + tag);
    }
    // A function without a body is defined elsewhere, perhaps as a builtin, and cannot be renamed.
    if (!std::ranges::includes(with_body_, without_body_) || !read_uses_as_arguments())
      return std::nullopt;
    cut_into_pieces();
    return std::move(scope_);
  }

 private:
  std::string_view token(size_t at) const { return at < tokens_.size() ? tokens_[at] : ""; }
  size_t offset(std::string_view part) const {
    return static_cast<size_t>(part.data() - text_.data());
  }

  // Blanks the text from one token to another. The lines keep their numbers.
  void blank(std::string_view first, std::string_view last) {
    std::replace_if(
        kept_.begin() + static_cast<long>(offset(first)),
        kept_.begin() + static_cast<long>(offset(last) + last.size()),
        [](char c) { return c != '\n'; }, ' ');
  }

  // Digraphs, trigraphs, spliced lines and open comments or literals would fool the tokens.
  bool read_tokens() {
    if (contains_any(text_, {"<%", "%>", "<:", ":>", "%:", "??", "\\\n", "\\ ", "\r", "R\""}))
      return false;
    const Tokens all = c_tokens(text_);
    for (size_t i = 0; i < all.size(); ++i) {
      const std::string_view word = all[i];
      if (word == "#" && i + 2 < all.size() && all[i + 1] == "line" && parse_integer(all[i + 2])) {
        // The file name is dropped, because kfeat tells programs apart by the names that it gives.
        i += 2;
        if (i + 1 < all.size() && all[i + 1].starts_with('"') &&
            !contains({all[i].end(), all[i + 1].begin()}, "\n")) {
          ++i;
          blank(all[i], all[i]);
        }
        continue;
      }
      const bool open_literal =
          (word[0] == '"' || word[0] == '\'') && (word.size() < 2 || word.back() != word[0]);
      if (open_literal || text_.substr(offset(word)).starts_with("/*") ||
          contains(word, "kfeat_check") ||
          has(Tokens{"#", "##", "\\", "$", "asm", "__asm", "__asm__", "extern", "_Pragma"}, word) ||
          static_cast<unsigned char>(word[0]) >= 0x80)
        return false;
      tokens_.push_back(word);
    }
    return true;
  }

  bool read_module_line(size_t& at) {
    if (!is_module_line(tokens_, at)) return false;
    scope_.module_lines.emplace_back(tokens_[at].begin(), tokens_[at + 4].end());
    blank(tokens_[at], tokens_[at + 4]);
    at += kModuleLineTokens;
    return true;
  }

  // Takes note of the tags in a range that is not a function's body. It must define nothing,
  // which a macro could do unseen.
  bool read_tags(size_t first, size_t last) {
    for (size_t i = first; i < last; ++i) {
      if (is_own_word(tokens_[i]) && tokens_[i] != "NULL") scope_.plain_words.emplace(tokens_[i]);

      if (!is_tag_keyword(tokens_[i])) continue;
      if (!is_own_word(token(i + 1)) || token(i + 2) == "{") return false;
      scope_.old_tags.insert(std::string(tokens_[i]).append(" ").append(tokens_[i + 1]));
    }
    return true;
  }

  // A function that is declared inside a body is known to later bodies. That looks like `type
  // name(`.
  bool body_declares_function(size_t open, size_t close) const {
    for (size_t i = open + 2; i < close; ++i) {
      if (!is_own_word(tokens_[i]) || tokens_[i + 1] != "(") continue;
      size_t type = i - 1;
      while (tokens_[type] == "*") --type;
      if (is_identifier(tokens_[type]) &&
          !has(Tokens{"return", "else", "do", "sizeof", "case"}, tokens_[type]))
        return true;
    }
    return false;
  }

  size_t past_attributes(size_t at) const {
    while (token(at) == "__attribute__" && token(at + 1) == "(") {
      // These few have no effect beyond their own declaration.
      const size_t close = closing_bracket(tokens_, at + 1);
      if (!std::all_of(tokens_.begin() + static_cast<long>(at) + 1,
                       tokens_.begin() + static_cast<long>(close), [](auto word) {
                         return has(Tokens{"(", ")", ",", "unused", "__unused__", "used",
                                           "__used__", "noinline", "packed"},
                                    word);
                       }))
        break;
      at = close + 1;
    }
    return at;
  }

  // Reads `WORDS name`, and then `;`, `[...]`, `= ...;`, `(...);` or `(...) {...}`. The words may
  // define one struct or union.
  bool read_declaration(size_t& at) {
    Tokens words;
    bool typed = false;
    for (at = past_attributes(at); token(at) == "*" || is_identifier(token(at));
         at = past_attributes(at + 1)) {
      if (!is_tag_keyword(token(at))) {
        words.push_back(token(at));
        continue;
      }
      typed = true;
      if (token(at + 2) != "{" || token(at) == "enum" || !is_own_word(token(at + 1))) {
        if (!read_tags(at, at + 1) || token(at + 2) == ";") return false;
        ++at;
        continue;
      }
      scope_.new_tags.emplace(token(at + 1));
      const size_t close = closing_bracket(tokens_, at + 2);
      if (!read_tags(at + 3, close)) return false;
      at = close;
    }
    if (words.empty()) return token(at++) == ";";
    const std::string_view name = words.back();
    words.pop_back();
    // Without a type before it, the name is a macro's, as in `DEFINE_MUTEX(lock);`.
    typed = typed || std::ranges::any_of(words, [](auto word) {
              return !has(Tokens{"static", "const", "inline"}, word);
            });
    if (!typed || !is_own_word(name) || name.starts_with("__")) return false;
    scope_.names.emplace(name);
    for (const auto word : words) {
      // The kernel's attributes, such as __init, are macros that declare nothing.
      if (is_own_word(word) && !word.starts_with("__") && word != "noinline")
        scope_.plain_words.emplace(word);
    }
    return token(at) == "(" ? read_function(at, name, words) : read_variable(at);
  }

  bool read_function(size_t& at, std::string_view name, const Tokens& words) {
    const size_t close = closing_bracket(tokens_, at);
    // The compiler holds main() to rules of its own, which another name would escape.
    if (name == "main" &&
        (words != Tokens{"int"} || close > at + 2 || (close == at + 2 && token(at + 1) != "void")))
      return false;
    // In `type (*name)(...)` the bracket is not a parameter list.
    if (token(at + 1) == "*") return false;
    at = past_attributes(close + 1);
    (token(at) == "{" ? with_body_ : without_body_).insert(name);
    if (token(at) != "{") return token(at++) == ";";

    const size_t end = closing_bracket(tokens_, at);
    return !body_declares_function(std::exchange(at, end + 1), end);
  }

  bool read_variable(size_t& at) {
    const size_t first = at;
    if (!has(Tokens{";", "=", "["}, token(at))) return false;
    for (; token(at) != ";"; ++at) {
      if (token(at) == "," || token(at).empty()) return false;
      if (is_opener(token(at))) at = closing_bracket(tokens_, at);
    }
    return read_tags(first, at++);
  }

  // A macro may quote or paste an argument, and an attribute has names of its own. Either would
  // take a renamed word for another.
  bool read_uses_as_arguments() {
    Tokens callers;
    for (size_t i = 0; i < tokens_.size(); ++i) {
      if (tokens_[i] == "(") callers.push_back(i > 0 ? tokens_[i - 1] : "");
      if (tokens_[i] == ")") callers.pop_back();
      const std::string word(tokens_[i]);
      if (!scope_.names.contains(word) && !scope_.new_tags.contains(word)) continue;
      for (const auto caller : callers) {
        if (caller.starts_with("__attribute")) return false;
        if (is_own_word(caller)) scope_.plain_words.emplace(caller);
      }
    }
    return true;
  }

  void cut_into_pieces() {
    size_t start = 0;
    for (size_t i = 0; i < tokens_.size(); ++i) {
      const std::string_view before = i > 0 ? tokens_[i - 1] : "";
      const auto& own = is_tag_keyword(before) ? scope_.new_tags : scope_.names;
      if (before == "." || before == "->" || !own.contains(std::string(tokens_[i]))) continue;
      scope_.pieces.push_back(kept_.substr(start, offset(tokens_[i]) - start));
      start = offset(tokens_[i]);
    }
    scope_.pieces.push_back(kept_.substr(start));
    std::erase_if(scope_.plain_words,
                  [&](const std::string& word) { return scope_.names.contains(word); });
  }

  std::string_view text_;
  std::string kept_{text_};
  Tokens tokens_;
  FileScope scope_;
  std::set<std::string_view> with_body_;
  std::set<std::string_view> without_body_;
};

}  // namespace

std::optional<FileScope> file_scope_of(std::string_view text) {
  return ScopeReader(text).read();
}

std::string take_leading_module_lines(std::string& text) {
  std::string taken;
  for (Tokens tokens; is_module_line(tokens = c_tokens(text), 0);) {
    const std::string line(tokens[0].begin(), tokens[kModuleLineTokens - 1].end());
    const auto start = static_cast<size_t>(tokens[0].data() - text.data());
    // An #include that followed on the same line would be none.
    if (contains_any(line, {"\n", "\\", "??"}) ||
        trim(first_line(std::string_view(text).substr(start))) != line)
      break;
    taken += line + "\n";
    text.erase(start, line.size());
  }
  return taken;
}

}  // namespace kfeat
