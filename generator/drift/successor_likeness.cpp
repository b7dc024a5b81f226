#include "drift/successor_likeness.hpp"

#include <fmt/format.h>

#include <map>

namespace kfeat {
namespace {

using Role = Sketch::Role;

// A candidate needs this score, and this lead over every rival.
constexpr double kLeastScore = 1.0;
constexpr double kLeastLead = 0.1;

std::string without_underscores(std::string_view name) {
  return std::string(name.substr(std::min(name.find_first_not_of('_'), name.size())));
}

// Spells a type so that `const __u32`, `u32` and `unsigned int` come out alike.
std::string type_text(const Tokens& tokens) {
  Strings kept;
  for (const auto token : tokens) {
    if (!has(Tokens{"extern", "static", "inline", "const", "volatile", "typedef", ";"}, token))
      kept.push_back(without_underscores(token));
  }
  return replace_all(replace_all(join(kept, " "), "unsigned int", "u32"), "uint32_t", "u32");
}

// The names in a constant's value, and the numbers without their suffixes.
Strings value_words(const Tokens& tokens) {
  Strings found;
  for (const auto token : tokens) {
    if (is_identifier(token)) found.emplace_back(token);
    if (is_digit(token[0])) found.emplace_back(token.substr(0, token.find_first_of("uUlL")));
  }
  return found;
}

void sketch_function(const Tokens& tokens, size_t name, Sketch& sketch) {
  sketch.shape = {type_text({tokens.begin(), tokens.begin() + static_cast<long>(name)})};
  size_t open = name;
  while (open < tokens.size() && tokens[open] != "(") ++open;
  if (open == tokens.size()) return;
  for (Tokens parameter : call_arguments(tokens, open)) {
    if (parameter.empty() || parameter == Tokens{"void"}) continue;
    const bool named = parameter.size() > 1 && is_identifier(parameter.back()) &&
                       !is_c_keyword(parameter.back()) &&
                       !is_tag_keyword(parameter[parameter.size() - 2]);
    sketch.parameters.push_back(named ? without_underscores(parameter.back()) : "");
    if (named) parameter.pop_back();
    sketch.shape.push_back(type_text(parameter));
  }
}

void sketch_macro(const Declared& entry, Sketch& sketch) {
  const Tokens tokens = c_tokens(entry.definition);
  sketch.role = entry.definition.starts_with('(') ? Role::call : Role::constant;
  if (sketch.role == Role::constant) {
    sketch.shape = value_words(tokens);
    return;
  }
  for (const auto& parameter : call_arguments(tokens, 0)) {
    if (!parameter.empty()) sketch.parameters.push_back(without_underscores(parameter[0]));
  }
}

// Linux has been replacing pages with folios, one function at a time.
std::string folio_as_page(std::string_view text) {
  return replace_all(text, "folio", "page");
}

Strings words_of_name(std::string_view name) {
  Strings found;
  for (const auto word : split(name.substr(name.find(' ') + 1), '_')) {
    if (!word.empty()) found.push_back(folio_as_page(lower_case(std::string(word))));
  }
  return found;
}

// "del" is much like "delete", and "page" like "pages".
double word_likeness(const std::string& a, const std::string& b) {
  if (a == b) return 1;
  const auto& [shorter, longer] = a.size() < b.size() ? std::tie(a, b) : std::tie(b, a);
  const bool is_part = longer.starts_with(shorter) || longer.ends_with(shorter);
  return is_part && (shorter.size() >= 3 || (shorter.size() == 2 && longer.size() == 3)) ? 0.7 : 0;
}

// Compares names. A word counts for less if many of the old names have it, as they do a prefix.
class NameScale {
 public:
  NameScale(const Sketches& before, const Sketches& after) {
    for (const auto& sketch : before) {
      for (const auto& word : words_of_name(sketch.name)) ++counts_[word];
    }
    for (const auto& sketch : after) {
      for (const auto& word : words_of_name(sketch.name)) ++new_counts_[word];
    }
  }

  // Whether the names share a word that no other of either side has.
  bool share_own_word(std::string_view old_name, std::string_view new_name) const {
    const Strings theirs = words_of_name(new_name);
    return std::ranges::any_of(words_of_name(old_name), [&](const std::string& word) {
      return word.size() >= 5 && has(theirs, word) && counts_.at(word) == 1 &&
             new_counts_.at(word) == 1;
    });
  }

  double likeness(std::string_view a, std::string_view b) const {
    const Strings ours = words_of_name(a);
    const Strings theirs = words_of_name(b);
    if (join(ours, "") == join(theirs, "")) return 1;
    double shared = 0;
    double all = 0;
    for (const auto& [words, others] : {std::tie(ours, theirs), std::tie(theirs, ours)}) {
      for (const auto& word : words) {
        double best = 0;
        for (const auto& other : others) best = std::max(best, word_likeness(word, other));
        shared += best * weight(word);
        all += weight(word);
      }
    }
    // Names that share only what their whole family has, as in skb_zcopy_*, are merely siblings.
    const auto in_theirs = [&](const std::string& word) {
      return std::ranges::any_of(theirs,
                                 [&](const auto& other) { return word_likeness(word, other) > 0; });
    };
    const bool are_siblings =
        !std::ranges::all_of(ours, in_theirs) && std::ranges::none_of(ours, [&](const auto& word) {
          return weight(word) == 1 && in_theirs(word);
        });
    return shared / all * (are_siblings ? 0.75 : 1);
  }

 private:
  double weight(const std::string& word) const {
    const auto found = counts_.find(word);
    const int count = found == counts_.end() ? 0 : found->second;
    return count >= 10 || word.size() == 1 ? 0.4 : count >= 5 ? 0.7 : 1;
  }

  std::map<std::string, int> counts_;
  std::map<std::string, int> new_counts_;
};

// The share of the two lists that they have in common.
double overlap(const Strings& ours, Strings theirs) {
  const size_t all = ours.size() + theirs.size();
  double shared = 0;
  for (const auto& part : ours) {
    const auto found = std::ranges::find(theirs, folio_as_page(part), folio_as_page);
    if (found == theirs.end()) continue;
    theirs.erase(found);
    shared += 2;
  }
  return all == 0 ? 0 : shared / static_cast<double>(all);
}

// Whether few unrelated things would have this shape by chance, as many do `int` or `void (void)`.
bool is_telling(const Sketch& sketch) {
  if (sketch.role == Role::call || !sketch.parameters.empty()) return sketch.parameters.size() >= 3;
  if (sketch.role == Role::constant) return sketch.shape.size() >= 4;
  return sketch.shape.size() >= 3 ||
         (!sketch.shape.empty() && contains_any(sketch.shape[0], {"struct ", "enum ", "(", "le16",
                                                                  "le32", "le64", "be16", "be32"}));
}

// Something that only one side has, with its place among the things that both have.
struct Loner {
  const Sketch* sketch = nullptr;
  std::string previous;  ///< The nearest name above it that both sides have.
  std::string next;
  size_t rank = 0;   ///< How many others of its role stand between `previous` and it.
  size_t count = 0;  ///< How many of its role stand between `previous` and `next`.
};

std::vector<Loner> loners(const Sketches& ours, const Sketches& theirs, Role role) {
  std::set<std::string_view> shared;
  for (const auto& sketch : theirs) shared.insert(sketch.name);
  std::vector<Loner> found;
  std::string previous;
  size_t first = 0;
  const auto close_gap = [&](const std::string& next) {
    for (size_t i = first; i < found.size(); ++i) {
      found[i].next = next;
      found[i].count = found.size() - first;
    }
    first = found.size();
    previous = next;
  };
  for (const auto& sketch : ours) {
    if (shared.contains(sketch.name)) {
      close_gap(sketch.name);
    } else if (sketch.role == role) {
      found.push_back({&sketch, previous, "", found.size() - first});
    }
  }
  close_gap("");
  return found;
}

std::string in_words(Strings parts) {
  if (parts.size() < 2) return join(parts, "");
  const std::string last = parts.back();
  parts.pop_back();
  return join(parts, ", ") + " and " + last;
}

// Whether a flag has only changed its prefix, as QUEUE_FLAG_IO_STAT did to become BLK_FEAT_IO_STAT.
bool has_same_ending(const Sketch& was, const Sketch& now) {
  const Strings ours = words_of_name(was.name);
  const Strings theirs = words_of_name(now.name);
  return was.role == Role::constant && ours.size() > 2 && theirs.size() > 2 &&
         std::equal(ours.rbegin(), ours.rbegin() + 2, theirs.rbegin());
}

struct Resemblance {
  const Loner* newcomer = nullptr;
  double name = 0;
  double score = 0;
  Strings shared;
};

Resemblance resemblance(const Loner& lost, const Loner& added, const NameScale& scale) {
  const Sketch& was = *lost.sketch;
  const Sketch& now = *added.sketch;
  const double name = scale.likeness(was.name, now.name);
  const bool typed = !was.shape.empty() && !now.shape.empty();
  const double shape =
      typed ? overlap(was.shape, now.shape) : overlap(was.parameters, now.parameters);
  // Where a whole block has been rewritten, it means little to stand in it.
  const bool in_gap =
      (lost.previous == added.previous || lost.next == added.next) && lost.count <= 4;
  const bool in_place = lost.previous == added.previous && lost.next == added.next &&
                        lost.count == added.count && lost.rank == added.rank;
  // The number of a flag that has gone is soon given to an unrelated one.
  // Even a common type counts for a member that is alone in the old one's place.
  const bool fills_gap = was.role == Role::member && in_place && lost.count == 1 && shape == 1;
  const double shape_weight = is_telling(was) || fills_gap ? 0.6
                              : was.role == Role::constant ? 0.1
                                                           : 0.3;
  const double place = in_place ? 0.4 : in_gap ? 0.2 : 0;
  const double own_word =
      scale.share_own_word(was.name, now.name) || has_same_ending(was, now) ? 0.5 : 0;
  Resemblance found{&added, name, name + own_word + shape * shape_weight + place};
  if (name + own_word >= 0.4) found.shared.emplace_back("a like name");
  const std::string what = was.role == Role::call       ? typed ? "signature" : "list of parameters"
                           : was.role == Role::constant ? "definition"
                           : was.declared->kind == Entity::tag ? "list of members"
                                                               : "type";
  // A constant's shape lacks its operators, so an equal one does not mean an equal value.
  if (was.role != Role::constant && (typed ? was.shape == now.shape : shape == 1)) {
    found.shared.push_back("the same " + what);
  } else if (shape >= 0.5) {
    found.shared.push_back("a like " + what);
  }
  if (in_gap || in_place)
    found.shared.emplace_back(in_place ? "the same place" : "a place near the old one");
  return found;
}

}  // namespace

Sketch sketch_of(const HeaderIndex& index, const Declared& entry) {
  Sketch sketch{.name = std::string(entry.name), .declared = &entry};
  if (entry.kind == Entity::macro) {
    sketch_macro(entry, sketch);
    return sketch;
  }
  const std::string text = index.spell(entry.span);
  Tokens tokens = c_tokens(text);
  // The struct in its type may have the same name.
  size_t name = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i] == entry.name && (i == 0 || !is_tag_keyword(tokens[i - 1]))) {
      name = i;
      break;
    }
  }
  if (entry.kind == Entity::function) {
    sketch.role = Role::call;
    sketch_function(tokens, name, sketch);
  } else if (entry.kind == Entity::enumerator) {
    sketch.role = Role::constant;
    sketch.shape = value_words({tokens.begin() + 1, tokens.end()});
  } else if (entry.kind == Entity::tag) {
    sketch.role = Role::type;
    sketch.name = std::string(tokens[0]) + " " + sketch.name;
    for (const auto& member : index.members(entry)) sketch.shape.emplace_back(member.name);
    for (size_t i = 1; tokens[0] == "enum" && i < tokens.size(); ++i) {
      if (is_identifier(tokens[i]) && (tokens[i - 1] == "{" || tokens[i - 1] == ","))
        sketch.shape.emplace_back(tokens[i]);
    }
  } else {
    sketch.role = entry.kind == Entity::member      ? Role::member
                  : entry.kind == Entity::type_name ? Role::type
                                                    : Role::variable;
    if (name + 2 < tokens.size() && tokens[name + 1] == ")" && tokens[name + 2] == "(") {
      sketch_function(tokens, name, sketch);
    } else {
      tokens.erase(tokens.begin() + static_cast<long>(name));
      sketch.shape = {type_text(tokens)};
    }
  }
  return sketch;
}

Sketches sketch_files(const HeaderIndex& index, const std::set<uint32_t>& files) {
  Sketches found;
  for (const auto& [name, entry] : index.declared) {
    if (files.contains(entry.position.file)) found.push_back(sketch_of(index, entry));
  }
  for (const auto& [name, entry] : index.macros) {
    if (files.contains(entry.position.file) && index.find(std::string(name)) == nullptr)
      found.push_back(sketch_of(index, entry));
  }
  std::ranges::sort(found, {}, [](const Sketch& sketch) {
    return std::tie(sketch.declared->position.file, sketch.declared->position.line, sketch.name);
  });
  return found;
}

double name_likeness(std::string_view a, std::string_view b) {
  return NameScale({}, {}).likeness(a, b);
}

std::optional<Match> closest_newcomer(const Sketch& lost, const Sketches& before,
                                      const Sketches& after) {
  const std::vector<Loner> losses = loners(before, after, lost.role);
  const std::vector<Loner> newcomers = loners(after, before, lost.role);
  const auto ours = std::ranges::find_if(
      losses, [&](const Loner& loner) { return loner.sketch->name == lost.name; });
  if (ours == losses.end()) return std::nullopt;
  const NameScale scale(before, after);
  std::vector<Resemblance> ranked;
  ranked.reserve(newcomers.size());
  for (const auto& newcomer : newcomers) ranked.push_back(resemblance(*ours, newcomer, scale));
  std::ranges::stable_sort(ranked, std::greater(), &Resemblance::score);
  ranked.resize(3);
  const Resemblance& best = ranked[0];
  if (best.score < kLeastScore) return std::nullopt;
  // The newcomer may rather be the successor of something else that is gone.
  for (const auto& other : losses) {
    if (resemblance(other, *best.newcomer, scale).score > best.score + kLeastLead)
      return std::nullopt;
  }
  Match match{best.newcomer->sketch, in_words(best.shared)};
  if (best.score - ranked[1].score >= kLeastLead) return match;
  // Two that are both named much like the old one have probably divided its work.
  if (std::min(best.name, ranked[1].name) < 0.7 || ranked[1].score - ranked[2].score < kLeastLead)
    return std::nullopt;
  match.shared += fmt::format("; {} is as close", ranked[1].newcomer->sketch->name);
  return match;
}

}  // namespace kfeat
