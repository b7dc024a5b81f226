#include "import/autoconf/shell_script.hpp"

#include <utility>

#include "base/support/error.hpp"

namespace kfeat {
namespace {

using Form = ShellCommand::Form;

class ShellParser {
 public:
  explicit ShellParser(std::string_view script) : text_(script) {}

  ShellCommands read_all() {
    ShellCommands commands = read_list();
    if (at_ < text_.size()) throw fault("something is closed that was not opened");
    return commands;
  }

 private:
  static constexpr int kDeepest = 200;
  static constexpr std::string_view kBreaks = " \t\n;&|()<>";

  struct PendingDocument {
    std::string delimiter;
    std::shared_ptr<HereDocument> document;
  };

  Error fault(std::string_view what) const {
    const size_t start = text_.rfind('\n', std::min(at_, text_.size() - 1) - 1) + 1;
    return bad_input("the project's macros give a script in which {}, at: {}", what,
                     first_line(text_.substr(start, 200)));
  }

  char next() const { return at_ < text_.size() ? text_[at_] : '\0'; }
  bool looking_at(std::string_view mark) const { return text_.substr(at_).starts_with(mark); }
  bool take(std::string_view mark) {
    if (!looking_at(mark)) return false;
    at_ += mark.size();
    return true;
  }
  bool at_break() const { return at_ >= text_.size() || contains(kBreaks, text_.substr(at_, 1)); }
  std::string text_since(size_t start) const {
    return join(words(text_.substr(start, at_ - start)), " ");
  }

  void skip_blanks() {
    while (take(" ") || take("\t") || take("\\\n")) continue;
    if (next() == '#') at_ = std::min(text_.find('\n', at_), text_.size());
  }

  // The here-documents of a line begin after its end.
  void skip_lines() {
    for (skip_blanks(); take("\n"); skip_blanks()) {
      for (const auto& [delimiter, document] : std::exchange(pending_documents_, {})) {
        while (at_ < text_.size()) {
          const std::string line = first_line(text_.substr(at_, text_.find('\n', at_) - at_));
          at_ = std::min(text_.find('\n', at_), text_.size() - 1) + 1;
          if (line.substr(std::min(line.find_first_not_of('\t'), line.size())) == delimiter) break;
          document->text += line + "\n";
        }
      }
    }
  }

  bool at_keyword(std::string_view word) const {
    const size_t end = at_ + word.size();
    return looking_at(word) && (end == text_.size() || contains(kBreaks, text_.substr(end, 1)));
  }
  bool take_keyword(std::string_view word) { return at_keyword(word) && take(word); }
  void expect(std::string_view word) {
    skip_lines();
    if (!take(word)) throw fault(fmt::format("'{}' is missing", word));
  }

  // Skips to just past `close`. In all but backquotes, other quotes and expansions may be nested.
  void skip_until(char close, bool in_quotes) {
    const size_t start = at_;
    if (++depth_ > kDeepest) throw fault("quotes are nested too deeply");
    while (at_ < text_.size() && next() != close) {
      if (close == '\'' || (close == '`' && next() != '\\')) {
        ++at_;
      } else if (close == ')' && take("(")) {
        skip_until(')', in_quotes);
      } else {
        skip_piece(in_quotes);
      }
    }
    if (at_ >= text_.size()) {
      at_ = start;
      throw fault(fmt::format("a closing {} is missing", close));
    }
    --depth_;
    ++at_;
  }

  // Skips one character of a word, or all of the quotation or expansion that it begins.
  void skip_piece(bool in_quotes) {
    if (take("$((")) {
      --at_;
      skip_until(')', true);
    } else if (take("$(")) {
      read_list();
      expect(")");
    } else if (take("${")) {
      skip_until('}', in_quotes);
    } else if (take("\"") || take("`") || (!in_quotes && take("'"))) {
      skip_until(text_[at_ - 1], true);
    } else {
      at_ = std::min(at_ + (next() == '\\' ? 2 : 1), text_.size());
    }
  }

  std::string read_word() {
    skip_blanks();
    const size_t start = at_;
    while (!at_break()) skip_piece(false);
    return std::string(text_.substr(start, at_ - start));
  }

  bool read_redirection(ShellCommand& command) {
    skip_blanks();
    const size_t mark = at_ + (is_digit(next()) ? 1 : 0);
    if (mark >= text_.size() || (text_[mark] != '<' && text_[mark] != '>')) return false;
    const bool to_output = text_[mark] == '>' && (mark == at_ || next() == '1');
    at_ = mark;
    const bool here = !take("<<<") && (take("<<-") || take("<<"));
    if (!here) at_ = std::min(text_.find_first_not_of("<>&|", at_), text_.size());
    const std::string_view operation = text_.substr(mark, at_ - mark);
    std::string target = read_word();
    const bool quoted = std::erase_if(target, [](char c) {
                          return contains("\\'\"", {&c, 1});
                        }) > 0;
    if (to_output) {
      command.output = target;
      command.appends = operation == ">>";
    }
    if (!here) return true;
    command.documents.push_back(std::make_shared<HereDocument>(HereDocument{"", quoted}));
    pending_documents_.push_back({target, command.documents.back()});
    return true;
  }

  static ShellCommand compound(Form form, std::string text, ShellCommands body) {
    return {.form = form, .arms = {{.text = std::move(text), .body = std::move(body)}}};
  }

  ShellCommand read_if() {
    ShellCommand command{Form::ifs};
    do {
      ShellArm& arm = command.arms.emplace_back();
      const size_t start = at_;
      arm.test = read_list();
      arm.text = text_since(start);
      if (arm.text.ends_with(';')) arm.text.pop_back();
      expect("then");
      arm.body = read_list();
    } while (take_keyword("elif"));
    command.arms.push_back({.body = take_keyword("else") ? read_list() : ShellCommands()});
    expect("fi");
    return command;
  }

  ShellCommand read_case() {
    ShellCommand command{Form::cases, {read_word()}};
    expect("in");
    for (skip_lines(); !take_keyword("esac"); skip_lines()) {
      ShellArm& arm = command.arms.emplace_back();
      take("(");
      do {
        arm.patterns.push_back(read_word());
        skip_blanks();
      } while (take("|"));
      expect(")");
      arm.text = fmt::format("{} matches {}", command.words[0], join(arm.patterns, "|"));
      arm.body = read_list();
      if (!take(";;") && !at_keyword("esac")) throw fault("';;' is missing");
    }
    return command;
  }

  // The head of a `for` is read as a command too. It shows as the words `for NAME in ...`.
  ShellCommand read_loop() {
    ShellCommands body;
    if (at_keyword("for")) body.push_back(read_simple());
    append(body, read_list());
    expect("do");
    append(body, read_list());
    expect("done");
    return compound(Form::unclear, "a loop", std::move(body));
  }

  ShellCommand read_simple() {
    ShellCommand command;
    while (true) {
      if (read_redirection(command)) continue;
      if (take("(")) {
        // A function's definition; else an array, or the call of a macro that m4 did not know.
        ShellCommands inside = read_list();
        expect(")");
        if (!inside.empty()) return compound(Form::unclear, "an unknown macro", std::move(inside));
        skip_lines();
        ShellCommand function = compound(Form::unclear, "a shell function", {read_command()});
        function.words = std::move(command.words);
        return function;
      }
      if (at_break() ||
          (command.words.size() == 2 && command.words[0] == "for" && at_keyword("do")))
        return command;
      command.words.push_back(read_word());
    }
  }

  ShellCommand read_command() {
    if (++depth_ > kDeepest) throw fault("commands are nested too deeply");
    ShellCommand command;
    if (take_keyword("if")) {
      command = read_if();
    } else if (take_keyword("case")) {
      command = read_case();
    } else if (at_keyword("for") || take_keyword("while") || take_keyword("until")) {
      command = read_loop();
    } else if (take_keyword("{")) {
      command = compound(Form::group, "", read_list());
      expect("}");
    } else if (take("(")) {
      command = compound(Form::unclear, "a subshell", read_list());
      command.in_subshell = true;
      expect(")");
    } else {
      command = read_simple();
    }
    while (read_redirection(command)) continue;
    --depth_;
    return command;
  }

  ShellCommand read_pipeline() {
    ShellCommands stages;
    const bool negated = take_keyword("!");
    do {
      skip_lines();
      stages.push_back(read_command());
    } while (!looking_at("||") && take("|"));
    if (stages.size() == 1 && !negated) return std::move(stages[0]);
    return compound(Form::unclear, "a pipeline", std::move(stages));
  }

  ShellCommand read_chain() {
    const size_t start = at_;
    ShellCommand chain = compound(Form::chain, "", {read_pipeline()});
    while (take("&&") || take("||")) {
      if (chain.words.empty()) chain.words = {text_since(start)};
      const std::string joint(text_.substr(at_ - 2, 2));
      skip_lines();
      chain.arms.push_back({.text = joint, .body = {read_pipeline()}});
    }
    return chain.arms.size() == 1 ? std::move(chain.arms[0].body[0]) : std::move(chain);
  }

  // Reads commands up to whatever closes them.
  ShellCommands read_list() {
    static const Strings kClosers = words("then elif else fi do done esac }");
    ShellCommands commands;
    while (true) {
      skip_lines();
      if (at_ >= text_.size() || looking_at(")") || looking_at(";;") ||
          std::ranges::any_of(kClosers, [&](const auto& word) { return at_keyword(word); }))
        return commands;
      if (take("&")) {
        if (!commands.empty()) commands.back().in_subshell = true;
      } else if (!take(";")) {
        commands.push_back(read_chain());
      }
    }
  }

  std::string_view text_;
  size_t at_ = 0;
  int depth_ = 0;
  std::vector<PendingDocument> pending_documents_;
};

}  // namespace

ShellCommands parse_shell_script(std::string_view script) {
  return ShellParser(script).read_all();
}

}  // namespace kfeat
