#include "import/autoconf/m4_text.hpp"

#include <array>

namespace kfeat {
namespace {

using Part = M4Piece::Type;

// Starts from deleting every piece, and keeps one after another until all that stays has what it
// needs.
class DeletionPlan {
 public:
  DeletionPlan(const M4Pieces& pieces, const Remainder& remainder)
      : pieces_(pieces), all_(pieces.all), reasons_(all_.size()) {
    need(pieces.other_words, "text that stays");
    const std::set<std::string> checkers = macros_with_checks();
    for (size_t index = 0; index < all_.size(); ++index) {
      const M4Piece& piece = all_[index];
      if (piece.type == Part::check) {
        if (is_in(remainder, piece)) keep(index, "not all of it was converted");
        if (!piece.obstacle.empty()) keep(index, piece.obstacle);
      } else if (piece.type != Part::message &&
                 (piece.has_other_text || !checkers.contains(piece.name))) {
        working_macros_.insert(piece.name);
      }
    }
    do {
      while (changed_) {
        changed_ = false;
        for (size_t index = 0; index < all_.size(); ++index) reconsider(index);
      }
      keep_batches_filled();
    } while (changed_);
    for (size_t index = 0; index < all_.size(); ++index) {
      if (all_[index].type == Part::message && !goes_with_check(index)) keep(index, "it stays");
    }
  }

  bool goes(size_t index) const { return reasons_[index].empty(); }
  bool goes_with_container(size_t index) const {
    const auto container = all_[index].container;
    return container && goes(*container);
  }
  const std::string& reason(size_t index) const { return reasons_[index]; }

 private:
  static bool is_in(const Remainder& remainder, const M4Piece& piece) {
    const auto shares = [](const auto& some, const auto& others) {
      return std::ranges::any_of(some, [&](const auto& name) { return others.contains(name); });
    };
    return shares(piece.macros, remainder.macros) || shares(piece.results, remainder.checks) ||
           std::ranges::any_of(remainder.places, [&](const std::string& place) {
             return place.starts_with(piece.file + ":") && piece.spans(split_place(place).second);
           });
  }

  std::set<std::string> macros_with_checks() const {
    std::set<std::string> names;
    for (size_t known = 1; known != names.size();) {
      known = names.size();
      for (const auto& piece : all_) {
        if (piece.container && (piece.type == Part::check || names.contains(piece.name)))
          names.insert(all_[*piece.container].name);
      }
    }
    return names;
  }

  void need(const std::set<std::string>& names, const std::string& user) {
    for (const auto& name : names) {
      needed_.try_emplace(name, user);
      if (contains(name, "_cv_")) cache_variables_.insert(name);
    }
  }

  void keep(size_t index, const std::string& reason) {
    if (!goes(index)) return;
    reasons_[index] = reason;
    changed_ = true;
    const M4Piece& piece = all_[index];
    const std::string user = fmt::format("the check at {}:{}", piece.file, piece.line);
    need(piece.words, user);
    for (const auto& name : piece.results) read_results_.try_emplace(name, user);
    if (piece.type == Part::use) used_macros_.insert(piece.name);
  }

  void reconsider(size_t index) {
    const M4Piece& piece = all_[index];
    if (piece.type == Part::message) return;
    if (!piece.has_own_lines && !goes_with_container(index))
      keep(index, "it shares a line with text that stays");
    if (piece.type == Part::check) {
      keep_if_needed(index);
    } else if (working_macros_.contains(piece.name) ||
               (piece.type == Part::definition && used_macros_.contains(piece.name))) {
      keep(index, "it stays");
    }
    if (goes(index) || !piece.container) return;
    const M4Piece& outer = all_[*piece.container];
    if (outer.type == Part::definition) {
      changed_ = working_macros_.insert(outer.name).second || changed_;
    } else if (outer.type == Part::check && working_macros_.contains(piece.name)) {
      keep(*piece.container, fmt::format("it calls {}, which stays", piece.name));
    }
  }

  void keep_if_needed(size_t index) {
    const M4Piece& piece = all_[index];
    if (!goes(index)) return;
    for (const auto& name : piece.macros) {
      if (needed_.contains(name)) keep(index, fmt::format("{} names {}", needed_.at(name), name));
    }
    for (const auto& name : piece.sources) {
      if (read_results_.contains(name)) keep(index, read_results_.at(name) + " reads its result");
      if (pieces_.other_results.contains(name)) keep(index, "text that stays reads its result");
    }
    for (const auto* names : {&piece.results, &piece.macros}) {
      for (const auto& name : *names) {
        std::string ending = "_" + lower_case(name);
        std::ranges::replace_if(
            ending, [](char c) { return !is_identifier_char(c); }, '_');
        const auto variable = std::ranges::find_if(cache_variables_, [&](const std::string& word) {
          return lower_case(word).ends_with(ending);
        });
        if (variable != cache_variables_.end())
          keep(index, fmt::format("{} reads ${}", needed_.at(*variable), *variable));
      }
    }
    if (piece.batch && !std::ranges::all_of(*piece.batch, [&](size_t at) { return goes(at); }))
      keep(index, "it compiles checks that stay");
  }

  // Compiling no source at all is an error, so a batch that stays keeps one that is always written.
  void keep_batches_filled() {
    for (size_t index = 0; index < all_.size(); ++index) {
      const auto& batch = all_[index].batch;
      if (!batch || batch->empty() || goes(index)) continue;
      const size_t surest = std::ranges::min(
          *batch, {}, [&](size_t at) { return std::pair(all_[at].depth, goes(at)); });
      keep(surest, fmt::format("{} needs at least one source", all_[index].name));
    }
  }

  // The piece that follows this one with nothing between them.
  std::optional<size_t> next_to(size_t index) const {
    const M4Piece& piece = all_[index];
    size_t next = index + 1;
    while (next < all_.size() && all_[next].container == index) ++next;
    if (next == all_.size() || all_[next].file != piece.file ||
        pieces_.files.at(piece.file).code.find_first_not_of("; \t\r\n", piece.end) !=
            all_[next].begin)
      return std::nullopt;
    return next;
  }

  // Whether a message only announces a check that goes, or only gives that check's result.
  bool goes_with_check(size_t index) {
    if (goes_with_container(index) || announced_.contains(index)) return true;
    const auto check = next_to(index);
    if (all_[index].name != "AC_MSG_CHECKING" || !all_[index].has_own_lines || !check ||
        all_[*check].type != Part::check || !goes(*check))
      return false;
    if (all_[*check].words.contains("AC_MSG_RESULT")) return true;
    const auto result = next_to(*check);
    return result && all_[*result].name == "AC_MSG_RESULT" && all_[*result].has_own_lines &&
           announced_.insert(*result).second;
  }

  const M4Pieces& pieces_;
  const std::vector<M4Piece>& all_;
  Strings reasons_;  ///< For each piece, why it stays; empty while it can go.
  bool changed_ = true;
  std::set<std::string> working_macros_;             ///< The macros that still do something.
  std::set<std::string> used_macros_;                ///< The macros that are still named somewhere.
  std::map<std::string, std::string> needed_;        ///< The words that stay, and what has each.
  std::map<std::string, std::string> read_results_;  ///< The same for the results that are read.
  std::set<std::string> cache_variables_;            ///< Those of the words that have `_cv_`.
  std::set<size_t> announced_;  ///< The AC_MSG_RESULTs whose AC_MSG_CHECKING goes.
};

// Whether the shell needs a command between these two texts.
bool needs_command(std::string_view before, std::string_view after) {
  const auto ends = [text = trim(before)](const char* word) { return text.ends_with(word); };
  const auto starts = [text = trim(after)](const char* word) { return text.starts_with(word); };
  return std::ranges::any_of(std::array{"then", "else", "do", "{", "(", "["}, ends) &&
         std::ranges::any_of(std::array{"fi", "else", "elif", "done", "}", ")", "]"}, starts);
}

}  // namespace

M4Text::M4Text(M4Pieces pieces, const Strings& check_macros) : pieces_(std::move(pieces)) {
  for (const auto& [name, file] : pieces_.files) {
    for (const auto line : lines(file.text())) lines_[name].emplace_back(line);
    checks_[name] = file.calls(check_macros);
  }
}

Background M4Text::background(const std::string& place) const {
  const auto [name, line] = split_place(place);
  if (!lines_.contains(name)) return {};
  const Strings& text = lines_.at(name);
  const M4File& file = pieces_.files.at(name);
  const M4Call* inner = file.inner_macro_at(line);
  const M4Call* owner = inner != nullptr ? inner : file.macro_at(line);
  Background background;
  if (owner != nullptr) background = {owner->name, {comment_above(text, owner->line)}};
  for (const auto& call : checks_.at(name)) {
    if (!call.spans(line)) continue;
    size_t first = call.line;
    while (first > 1 &&
           (trim(text[first - 2]).empty() || trim(text[first - 2]).starts_with("AC_MSG_CHECKING")))
      --first;
    background.comments.push_back(comment_above(text, first));
  }
  return background;
}

std::vector<Passage> M4Text::passages(const Remainder& remainder) const {
  const DeletionPlan plan(pieces_, remainder);
  std::vector<Passage> found;
  std::map<std::string, std::string> left;  // The code of each file, less what is deleted so far.
  for (size_t index = 0; index < pieces_.all.size(); ++index) {
    const M4Piece& piece = pieces_.all[index];
    if (plan.goes(index) ? plan.goes_with_container(index) : piece.type != Part::check) continue;
    const bool is_definition = piece.type == Part::definition;
    Passage& passage = found.emplace_back(
        Passage{piece.file, piece.line, piece.last_line,
                fmt::format("the {} of {}", is_definition ? "definition" : "call", piece.name),
                plan.reason(index)});
    if (!plan.goes(index)) continue;
    // The pack has the comment of a check, but not one above a bare call, which may head a list.
    if (piece.type != Part::use)
      passage.first_line = start_of_comment_above(lines_.at(piece.file), piece.line);
    std::string& code =
        left.try_emplace(piece.file, pieces_.files.at(piece.file).code).first->second;
    const size_t end = std::min(code.find('\n', piece.end), code.size());
    code.replace(piece.begin, end - piece.begin, end - piece.begin, ' ');
    const std::string_view view = code;
    if (needs_command(view.substr(0, piece.begin), view.substr(end))) passage.replacement = ":";
  }
  return found;
}

}  // namespace kfeat
