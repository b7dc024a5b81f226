#include "drift/change.hpp"

#include <array>
#include <map>

#include "base/ctext/tokens.hpp"

namespace kfeat {
namespace {

struct Piece {
  size_t begin = 0;
  size_t end = 0;
  std::string key;
};

// Puts a declaration on one line, without comments. A function-like macro loses its body.
std::string flatten(std::string_view text) {
  Tokens tokens = c_tokens(text);
  if (tokens.size() > 3 && tokens[0] == "#" && tokens[3] == "(" &&
      tokens[2].end() == tokens[3].begin()) {
    tokens.resize(std::min(tokens.size(), closing_bracket(tokens, 3) + 1));
  }
  std::string line;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (i > 0 && tokens[i - 1].end() != tokens[i].begin() && tokens[i - 1] != "(") line += ' ';
    line += tokens[i];
  }
  return line;
}

// Cuts at commas, semicolons and brackets. A parameter is known by its type, or if it has none
// (in a macro) or `by_name` is set, by its name.
std::vector<Piece> pieces(const std::string& line, bool by_name) {
  std::vector<Piece> found;
  Tokens run;
  int depth = 0;
  Tokens tokens = c_tokens(line);
  tokens.emplace_back(";");
  for (const auto token : tokens) {
    if (!has(Tokens{",", ";", "(", ")", "{", "}"}, token)) {
      if (!has(Tokens{"extern", "static", "inline", "__must_check"}, token)) run.push_back(token);
      continue;
    }
    if (!run.empty()) {
      Piece piece{static_cast<size_t>(run.front().data() - line.data()),
                  static_cast<size_t>(run.back().end() - line.data())};
      const bool named = depth > 0 && run.size() > 1 && is_identifier(run.back()) &&
                         !is_c_keyword(run.back()) && run[0] != "*" &&
                         !has(Tokens{"struct", "union", "enum"}, run[run.size() - 2]);
      if (named && !by_name) run.pop_back();
      piece.key = by_name ? std::string(run.back()) : join({run.begin(), run.end()}, " ");
      if (by_name) piece.key.erase(0, piece.key.find_first_not_of('_'));
      found.push_back(piece);
    }
    run.clear();
    depth += static_cast<int>(token == "(") - static_cast<int>(token == ")");
  }
  return found;
}

}  // namespace

std::string_view subject_name(Subject subject) {
  constexpr std::array kNames = {"function", "variable", "type",   "constant",
                                 "member",   "macro",    "header", "build"};
  return kNames.at(static_cast<size_t>(subject));
}

void Comparison::swap_sides() {
  std::swap(old_target, new_target);
  std::swap(only_old, only_new);
  for (auto& change : probes) std::swap(change.before, change.after);
}

Comparison compare_reports(const Report& before, const Report& after) {
  Comparison found{before.target, after.target};
  std::map<std::string_view, const Result*> unmatched;
  for (const auto& result : after.results) {
    if (!result.is_private) unmatched[result.name] = &result;
  }
  for (const auto& result : before.results) {
    if (result.is_private) continue;
    const auto other = unmatched.extract(result.name);
    if (other.empty()) {
      found.only_old.push_back(result.name);
      continue;
    }
    if (result.not_asked || other.mapped()->not_asked) {
      found.not_compared.push_back(result.name);
      continue;
    }
    ++found.compared;
    if (!other.mapped()->same_answer(result)) found.probes.push_back({result, *other.mapped()});
  }
  for (const auto& entry : unmatched) found.only_new.emplace_back(entry.first);
  return found;
}

std::string place_of(const Declaration& declaration) {
  return fmt::format("{}{} (the {}'s)", declaration.file,
                     declaration.line == 0 ? "" : fmt::format(":{}", declaration.line),
                     origin_name(declaration.origin));
}

Marked mark_changes(std::string_view text, std::string_view other) {
  Marked marked{flatten(text)};
  const std::string other_line = flatten(other);
  const bool by_name = marked.text.starts_with('#') || other_line.starts_with('#');
  const auto ours = pieces(marked.text, by_name);
  const auto theirs = pieces(other_line, by_name);
  // A macro's parameters have no types, so only their number can have changed.
  if (by_name && ours.size() > 1 && ours.size() == theirs.size()) return marked;
  // common[i][j] is the longest common subsequence of the pieces from i and j on.
  std::vector<std::vector<int>> common(ours.size() + 1, std::vector<int>(theirs.size() + 1));
  for (size_t i = ours.size(); i-- > 0;) {
    for (size_t j = theirs.size(); j-- > 0;) {
      common[i][j] = ours[i].key == theirs[j].key ? common[i + 1][j + 1] + 1
                                                  : std::max(common[i + 1][j], common[i][j + 1]);
    }
  }
  for (size_t i = 0, j = 0; i < ours.size();) {
    if (j < theirs.size() && ours[i].key == theirs[j].key) {
      ++i;
      ++j;
    } else if (j < theirs.size() && common[i][j + 1] > common[i + 1][j]) {
      ++j;
    } else {
      marked.marks.resize(ours[i].begin, ' ');
      marked.marks.resize(ours[i].end, '^');
      marked.changed.push_back(marked.text.substr(ours[i].begin, ours[i].end - ours[i].begin));
      ++i;
    }
  }
  return marked;
}

}  // namespace kfeat
