#include "import/autoconf/m4_pieces.hpp"

#include <array>

#include "import/autoconf/shell_script.hpp"

namespace kfeat {
namespace {

using PieceType = M4Piece::Type;

// The words between two offsets. m4 takes a directive such as `#ifdef X` for a comment.
std::set<std::string> words_between(const M4File& file, size_t begin, size_t end) {
  auto found = identifiers_in(std::string_view(file.code).substr(begin, end - begin));
  for (const auto line : lines(std::string_view(file.text()).substr(begin, end - begin))) {
    const std::string dense = replace_all(replace_all(line, " ", ""), "\t", "");
    if (contains_any(dense, {"#if", "#elif", "#define"})) found.merge(identifiers_in(line));
  }
  return found;
}

bool stands_alone(const std::string& code, const M4Call& call) {
  const std::string_view before = std::string_view(code).substr(0, call.begin);
  const std::string_view after =
      trim(std::string_view(code).substr(call.end, code.find('\n', call.end) - call.end));
  const std::string_view earlier = trim(before);
  return trim(before.substr(before.rfind('\n') + 1)).empty() && (after.empty() || after == ";") &&
         (earlier.empty() || !contains("\\&|", earlier.substr(earlier.size() - 1)));
}

// A macro of Autoconf that may matter though it leaves nothing in the script, such as AC_SUBST.
bool has_hidden_effect(const std::string& word) {
  const auto starts = [&](const char* prefix) { return word.starts_with(prefix); };
  return std::ranges::any_of(std::array{"AC_", "AM_", "AH_", "m4_"}, starts) &&
         std::ranges::none_of(std::array{"AC_DEFINE", "AC_MSG_", "AC_LANG_"}, starts);
}

// What the marked script shows of its marks.
struct MarkSurroundings {
  explicit MarkSurroundings(const MarkedScript& script) : marked(script) {
    walk(parse_shell_script(script.script), nullptr, 0);
  }

  void walk(const ShellCommands& commands, const Mark* result, size_t depth) {
    for (const auto& command : commands) {
      const Mark* own = command.arms.empty() ? nullptr : marked.find(command.arms[0].text);
      if (own != nullptr) depths[own] = depth;
      if (own != nullptr && own->kind == "written") continue;
      for (const auto& word : command.words) {
        if (const Mark* mark = marked.find(word)) {
          depths[mark] = depth;
        } else if (result != nullptr && !has(words(": true $as_nop kfeat_answered"), word)) {
          shell_words[result].merge(identifiers_in(word));
        }
      }
      for (const auto& arm : command.arms) {
        // A lone `test` does nothing, and the conversion accounts for what it decides.
        const bool only_tests = arm.test.size() == 1 && !arm.test[0].words.empty() &&
                                arm.test[0].words[0] == "test" &&
                                !contains_any(arm.text, {"`", "$("});
        if (own == nullptr && !only_tests) walk(arm.test, result, depth);
        walk(arm.body, own != nullptr ? own : result, depth + 1);
      }
    }
  }

  const MarkedScript& marked;
  std::map<const Mark*, size_t> depths;
  /// For each result whose branches hold shell commands, the words of those.
  std::map<const Mark*, std::set<std::string>> shell_words;
};

class PieceFinder {
 public:
  PieceFinder(M4Pieces& pieces, const Strings& check_macros)
      : pieces_(pieces), all_(pieces.all), check_macros_(check_macros) {
    for (const auto& [name, file] : pieces.files) {
      for (const auto& macro : file.definitions()) {
        if (!has(check_macros, macro.name)) defined_.insert(macro.name);
      }
    }
    for (const auto& [name, file] : pieces.files) cut(name, file);
  }

  // Gives each check piece the names of the marks that it left.
  void add_marks(const MarkedScript& marked, const fs::path& shown_root) {
    shown_root_ = shown_root;
    const MarkSurroundings script(marked);
    for (const Mark& mark : marked.marks) {
      std::string name(trim(mark.field(0)));
      // Such a check is asked and read at once, so no other piece needs its source.
      const bool is_read_at_once = name.starts_with('?');
      if (is_read_at_once) name.erase(0, 1);
      if (mark.kind == "define") name.resize(std::min(name.find('('), name.size()));
      const bool is_source = has(words("program question written refuse"), mark.kind);
      if (!is_source && !has(words("define result batch"), mark.kind)) continue;
      if (const auto shell = script.shell_words.find(&mark); shell != script.shell_words.end())
        keep_for_shell(mark, name, shell->second);
      if (name.empty() && mark.kind != "batch") continue;
      const auto owners = pieces_with(mark, name);
      if (owners.empty() && mark.kind == "result") pieces_.other_results.insert(name);
      if (owners.empty() && mark.kind == "program") unbuilt_.emplace_back();
      for (const size_t index : owners) {
        M4Piece& piece = all_[index];
        if (mark.kind == "define") piece.macros.insert(name);
        if (mark.kind == "result") piece.results.insert(name);
        if (mark.kind == "batch") add_batch(piece, mark.field(1));
        if (is_source && !is_read_at_once) piece.sources.insert(name);
        if (mark.kind == "program" && script.depths.contains(&mark)) {
          piece.depth = script.depths.at(&mark);
          unbuilt_.emplace_back(index);
        }
      }
      if (mark.kind == "batch") unbuilt_.clear();
    }
    find_unexpanded(marked);
  }

 private:
  // The pieces of one file, sorted, with those that stand in a check or a message still among them.
  std::vector<M4Piece> candidates(const std::string& name, const M4File& file) const {
    std::vector<M4Piece> found;
    const auto add = [&](const std::vector<M4Call>& calls, PieceType type) {
      for (const auto& call : calls) found.push_back({call, type, name});
    };
    add(file.definitions(), PieceType::definition);
    add(file.calls(check_macros_), PieceType::check);
    add(file.calls({"AC_MSG_CHECKING", "AC_MSG_RESULT"}), PieceType::message);
    add(file.mentions(defined_), PieceType::use);
    std::ranges::stable_sort(found, {}, &M4Piece::begin);
    return found;
  }

  void cut(const std::string& name, const M4File& file) {
    const size_t first = all_.size();
    std::vector<size_t> open;
    for (M4Piece& piece : candidates(name, file)) {
      while (!open.empty() && all_[open.back()].end <= piece.begin) open.pop_back();
      if (!open.empty()) {
        const M4Piece& outer = all_[open.back()];
        const bool is_head =
            outer.type == PieceType::definition && piece.begin < file.code.find(',', outer.begin);
        // What a check macro's own definition calls is how checks work, and no check.
        const bool is_inside =
            outer.type != PieceType::definition || has(check_macros_, outer.name);
        if (is_head || (is_inside && piece.type != PieceType::use)) continue;
        piece.container = open.back();
      }
      piece.has_own_lines = stands_alone(file.code, piece);
      open.push_back(all_.size());
      all_.push_back(std::move(piece));
    }
    size_t done = 0;
    for (size_t index = first; index < all_.size(); ++index) {
      M4Piece& piece = all_[index];
      if (piece.type == PieceType::definition) piece.has_other_text = has_other_text(file, index);
      if (piece.type != PieceType::check) continue;
      pieces_.other_words.merge(words_between(file, done, piece.begin));
      done = piece.end;
      piece.words = words_between(file, piece.begin, done);
      if (const auto word = std::ranges::find_if(piece.words, has_hidden_effect);
          word != piece.words.end())
        piece.obstacle = "it also calls " + *word;
      if (contains_any(piece.arguments, {"$1", "$2", "$3", "$4", "$@"}))
        piece.obstacle = "it uses the arguments of the macro that it stands in";
    }
    pieces_.other_words.merge(words_between(file, done, file.code.size()));
  }

  bool has_other_text(const M4File& file, size_t index) const {
    const M4Piece& macro = all_[index];
    std::string rest;
    size_t done = std::min(file.code.find(',', macro.begin), macro.end);
    for (size_t at = index + 1; at < all_.size() && all_[at].begin < macro.end; ++at) {
      if (all_[at].container != index) continue;
      rest += file.code.substr(done, all_[at].begin - done);
      done = std::min(all_[at].end, macro.end);
    }
    rest += file.code.substr(done, macro.end - done);
    return rest.find_first_not_of(",[]); \t\r\n") != std::string::npos;
  }

  // The check pieces that may have left the mark: for each macro that led to it, from the innermost
  // out, and last for the text that m4 was reading.
  std::vector<std::vector<size_t>> suspects(const Mark& mark) const {
    std::vector<std::vector<size_t>> found(mark.caller_names.size() + 1);
    const auto [file, line] = split_place(mark.callers.empty() ? "" : mark.callers.back());
    const std::string shown = (shown_root_ / file).lexically_normal();
    for (size_t index = 0; index < all_.size(); ++index) {
      const M4Piece& piece = all_[index];
      if (piece.type != PieceType::check) continue;
      if (!piece.container) {
        if (piece.file == shown && piece.last_line >= line &&
            piece.line <= pieces_.files.at(shown).last_line_of_call(line))
          found.back().push_back(index);
        continue;
      }
      const auto caller = std::ranges::find(mark.caller_names, all_[*piece.container].name);
      if (caller != mark.caller_names.end())
        found[static_cast<size_t>(caller - mark.caller_names.begin())].push_back(index);
    }
    return found;
  }

  // Those of them that spell out the name, or else a part of it, since m4 may have put it together.
  std::vector<size_t> pieces_with(const Mark& mark, const std::string& name) const {
    const auto levels = suspects(mark);
    for (const bool whole : {true, false}) {
      for (std::vector<size_t> level : levels) {
        std::erase_if(level, [&](size_t index) {
          const M4Piece& piece = all_[index];
          if (mark.kind == "batch") return first_argument(piece) != name;
          if (whole) return !has_whole_word(piece.arguments, name);
          return std::ranges::none_of(piece.words, [&](const std::string& word) {
            return name.starts_with(word + "_") || name.ends_with("_" + word);
          });
        });
        if (!level.empty()) return level;
      }
    }
    return {};
  }

  void add_batch(M4Piece& piece, const std::string& source_macro) {
    if (!piece.batch) piece.batch.emplace();
    for (const auto source : unbuilt_) {
      if (!source) piece.obstacle = "it compiles checks that stay";
      if (source && all_[*source].name == source_macro) piece.batch->push_back(*source);
    }
  }

  static std::string first_argument(const M4Call& call) {
    const std::string first = call.arguments.substr(0, call.arguments.find(','));
    return std::string(trim(replace_all(replace_all(first, "[", ""), "]", "")));
  }

  void keep_for_shell(const Mark& mark, const std::string& name,
                      const std::set<std::string>& shell_words) {
    std::vector<size_t> owners = name.empty() ? std::vector<size_t>() : pieces_with(mark, name);
    for (const auto& level : owners.empty() ? suspects(mark) : std::vector<std::vector<size_t>>()) {
      for (const size_t index : level) {
        if (std::ranges::includes(all_[index].words, shell_words)) owners.push_back(index);
      }
      // The commands may come from a macro, and then any of these may be the one.
      if (owners.empty()) owners = level;
      if (!owners.empty()) break;
    }
    for (const size_t index : owners) all_[index].obstacle = "its result also runs shell commands";
  }

  void find_unexpanded(const MarkedScript& marked) {
    std::set<std::string> expanded;
    std::set<std::string> results;
    for (const auto& mark : marked.marks)
      expanded.insert(mark.caller_names.begin(), mark.caller_names.end());
    for (const auto& piece : all_) results.insert(piece.results.begin(), piece.results.end());
    for (M4Piece& piece : all_) {
      if (piece.type != PieceType::check) continue;
      if (piece.container && !expanded.contains(all_[*piece.container].name))
        piece.obstacle = "m4 was not seen to expand it";
      if (!piece.macros.empty() || !piece.sources.empty() || !piece.results.empty() || piece.batch)
        continue;
      // The source for an option leaves no name, and its result puts CONFIG_ before the option's.
      if (const std::string option = "CONFIG_" + first_argument(piece); results.contains(option)) {
        piece.sources.insert(option);
      } else if (!piece.words.contains("AC_MSG_ERROR") && piece.obstacle.empty()) {
        piece.obstacle = "nothing that it does was seen";
      }
    }
  }

  M4Pieces& pieces_;
  std::vector<M4Piece>& all_;
  const Strings& check_macros_;
  std::set<std::string> defined_;  ///< The project's macros, other than its check macros.
  fs::path shown_root_;
  /// The piece of each source since the last batch, if it was found.
  std::vector<std::optional<size_t>> unbuilt_;
};

}  // namespace

M4Pieces::M4Pieces(const Project& project, const MarkedScript& marked,
                   const Strings& check_macros) {
  for (const auto& name : project.files)
    files.emplace((project.shown_root / name).lexically_normal(), read_input(project.root / name));
  PieceFinder(*this, check_macros).add_marks(marked, project.shown_root);
}

}  // namespace kfeat
