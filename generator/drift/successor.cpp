#include "drift/successor.hpp"

#include <nlohmann/json.hpp>

#include "drift/change.hpp"
#include "drift/header_search.hpp"
#include "drift/successor_clues.hpp"
#include "drift/successor_headers.hpp"
#include "drift/successor_members.hpp"
#include "engine/report/report_json.hpp"

namespace kfeat {
namespace {

using Guess = std::optional<Successor>;

// "x" for "x", "struct x" and "struct y.x".
std::string own_word(const CName& name) {
  const std::string text = name.text();
  return text.substr(text.find_last_of(" .") + 1);
}

// What the text of all the headers says about a name that is gone.
struct Traces {
  Strings replacements;  ///< What stands in its place, on each line that used it.
  std::set<std::string> old_longer_names;
  std::set<std::string> longer_names;
};

class SuccessorSearch {
 public:
  SuccessorSearch(const std::vector<Loss>& losses, Engine& before, Engine& after)
      : old_(before), new_(after) {
    for (const auto& loss : losses) {
      if (!loss.name.is_header) traces_[own_word(loss.name)];
      // A single word is part of too many unrelated names.
      if (is_identifier(loss.name.text()) && loss.name.subject.find('_', 2) != std::string::npos)
        extensible_.insert(loss.name.subject);
    }
    if (!traces_.empty()) read_traces();
  }

  Guess guess(const Loss& loss) {
    if (loss.name.is_header) return for_header(loss.name.subject);
    std::string header = new_.has_header(loss.header)
                             ? loss.header
                             : for_header(loss.header).value_or(Successor()).name;
    // The struct that lost the member may itself have gone to another header.
    if (const std::string& type = loss.name.subject;
        !loss.name.member.empty() && new_.read(header).find(type) == nullptr)
      header = find_declaring_headers({type}, new_.engine)[type].header;
    const HeaderIndex& was = old_.read(loss.header);
    const HeaderIndex& now = new_.read(header);
    const Declared* declared = find_any(was, loss.name.subject);
    if (declared == nullptr || now.items.empty()) return std::nullopt;
    const Traces& traces = traces_.at(own_word(loss.name));
    if (loss.name.member.empty()) return for_name(sketch_of(was, *declared), traces, was, now);
    return quoted(guess_member(loss.name, was, now, traces.replacements), now);
  }

 private:
  Guess quoted(const std::optional<MemberGuess>& found, const HeaderIndex& now) const {
    if (!found) return std::nullopt;
    return Successor{found->name.text(), new_.quote(now, found->name.subject, found->name.member),
                     found->reason};
  }
  void read_traces() {
    for_each_header(old_.toolchain.include_dirs, [&](const fs::path& path, std::string_view text) {
      for (const auto& word : extensible_)
        add_longer_names(word, text, traces_[word].old_longer_names);
      for (auto& [word, traces] : traces_) {
        if (!has_word(text, word)) continue;
        const std::string folder = contains(path.native(), "/uapi/") ? "uapi/" : "";
        const auto twin =
            new_.toolchain.find_header(folder + old_.toolchain.header_name(path.native()));
        if (twin) append(traces.replacements, replacements_in_lines(word, text, read_file(*twin)));
      }
    });
    if (extensible_.empty()) return;
    for_each_header(new_.toolchain.include_dirs, [&](const fs::path&, std::string_view text) {
      for (const auto& word : extensible_) add_longer_names(word, text, traces_[word].longer_names);
    });
  }

  Guess for_header(const std::string& header) {
    if (!headers_.contains(header)) headers_[header] = guess_header(header, old_, new_);
    return headers_[header];
  }

  // The clues are tried in the order of their strength. Each must lead to a name that is declared.
  Guess for_name(const Sketch& lost, const Traces& traces, const HeaderIndex& was,
                 const HeaderIndex& now) {
    Guess found;
    const auto accept = [&](const std::string& name, const std::string& reason) {
      if (name.empty()) return false;
      auto declarations = new_.quote(now, name);
      if (declarations.empty())
        declarations = find_declaring_headers({name}, new_.engine)[name].declarations;
      if (!declarations.empty()) found = Successor{name, declarations, reason};
      return found.has_value();
    };
    const Position at = lost.declared->position;
    const std::string text = try_read(old_.toolchain.resolve(was.files[at.file].path)).value_or("");
    if (accept(advised_name(text, at.line), "the comment on the old one says to use it"))
      return found;

    const std::string keyword = lost.name.substr(0, lost.name.find(' ') + 1);
    if (const std::string name = majority(traces.replacements);
        !name.empty() && accept(keyword + name, describe_replacement(traces.replacements, name)))
      return found;

    if (const auto [name, reason] = newcomer_in_header(lost, was, now); accept(name, reason))
      return found;
    if (accept(wrapped_name(was, *lost.declared, text), "the old one only stood for it"))
      return found;

    const std::string for_folios = replace_all(lost.name, "page", "folio");
    if (for_folios != lost.name && accept(for_folios, "it has the same name, but for folios"))
      return found;

    Strings longer;
    std::ranges::set_difference(traces.longer_names, traces.old_longer_names,
                                std::back_inserter(longer));
    std::erase_if(longer, [&](const std::string& name) {
      return std::ranges::count(name, '_') != std::ranges::count(lost.name, '_') + 1;
    });
    if (longer.size() == 1) accept(longer[0], "it is new, and has the old name with one more word");
    return found ? found : quoted(member_set_by(lost, now), now);
  }

  // The name of the likeliest successor in the same header and the reason, or two empty strings.
  std::pair<std::string, std::string> newcomer_in_header(const Sketch& lost, const HeaderIndex& was,
                                                         const HeaderIndex& now) {
    const std::string header = old_.header_of(was, *lost.declared);
    const Sketches before = sketch_files(was, old_.files_named(was, header));
    std::set<uint32_t> files = new_.files_named(now, header);
    // If the header is gone, its place is wherever its other declarations went.
    for (const auto& sketch : files.empty() ? before : Sketches()) {
      if (const Declared* kept = find_any(now, sketch.name)) files.insert(kept->position.file);
    }
    Sketches after = sketch_files(now, files);
    // What merely came from another header is not new, and `__f` is only a helper of `f`.
    std::erase_if(after, [&](const Sketch& sketch) {
      if (sketch.name.starts_with("__") && !lost.name.starts_with("__") &&
          find_any(now, sketch.name.substr(2)) != nullptr && find_any(was, sketch.name) == nullptr)
        return true;
      const Declared* known = find_any(was, sketch.name);
      return known != nullptr && old_.header_of(was, *known) != header;
    });
    const auto match = closest_newcomer(lost, before, after);
    if (!match) return {};
    return {match->sketch->name,
            fmt::format("it is new in <{}>, with {}", new_.header_of(now, *match->sketch->declared),
                        match->shared)};
  }

  KernelHeaders old_;
  KernelHeaders new_;
  std::map<std::string, Traces> traces_;  ///< By `own_word`.
  std::set<std::string> extensible_;      ///< The words for which longer names are looked for.
  std::map<std::string, Guess> headers_;
};

// The name is still there. That is worth telling if the old header no longer leads to it.
Guess new_home(const CName& name, const std::string& old_header, const NameLookup& now,
               Engine& after) {
  Target& target = after.target();
  const std::string header = target.toolchain().header_name(now.declarations[0].file);
  if (header == old_header || !name.member.empty()) return std::nullopt;
  Strings includes = {"linux/module.h"};
  if (target.toolchain().find_header(old_header)) includes.push_back(old_header);
  if (!after.declarations({{includes, name.subject}})[0].empty()) return std::nullopt;
  return Successor{name.subject, now.declarations,
                   fmt::format("it moved from <{}> to <{}>", old_header, header), false};
}

}  // namespace

std::vector<Guess> successors_of(const std::vector<Loss>& losses, Engine& before, Engine& after) {
  std::vector<Guess> found(losses.size());
  if (losses.empty()) return found;
  SuccessorSearch search(losses, before, after);
  // In this order, each header is preprocessed once.
  std::multimap<std::string, size_t> by_header;
  for (size_t i = 0; i < losses.size(); ++i) by_header.emplace(losses[i].header, i);
  for (const auto& [header, i] : by_header) found[i] = search.guess(losses[i]);
  return found;
}

std::vector<Guess> guess_successors(const std::vector<CName>& gone, Engine& before, Engine& after) {
  std::vector<Guess> found(gone.size());
  if (gone.empty()) return found;
  const std::vector<NameLookup> was = look_up_names(gone, before);
  std::vector<size_t> known;
  std::vector<CName> names;
  for (size_t i = 0; i < gone.size(); ++i) {
    if (!was[i].is_found()) continue;
    known.push_back(i);
    names.push_back(gone[i]);
    if (!gone[i].is_header) names.back() = {was[i].spellings[0], was[i].member};
  }
  const std::vector<NameLookup> now = look_up_names(names, after);
  std::vector<size_t> lost;
  std::vector<Loss> losses;
  for (size_t i = 0; i < names.size(); ++i) {
    const NameLookup& old = was[known[i]];
    std::string header;
    if (!names[i].is_header) {
      header = before.target().toolchain().header_name(old.declarations[0].file);
      // A function and a struct may share a name, and only the first was asked about.
      if (now[i].is_found() && now[i].spellings[0] == names[i].subject) {
        found[known[i]] = new_home(names[i], header, now[i], after);
        continue;
      }
      // Some headers refuse to be included directly.
      if (before.declarations({{{"linux/module.h", header}, names[i].subject}})[0].empty())
        header = old.includes.back();
    }
    if (!now[i].header.empty() || !now[i].doubt.empty()) continue;
    lost.push_back(known[i]);
    losses.push_back({names[i], header});
  }
  const std::vector<Guess> guesses = successors_of(losses, before, after);
  for (size_t i = 0; i < lost.size(); ++i) found[lost[i]] = guesses[i];
  return found;
}

Guess guess_successor(const CName& gone, Engine& before, Engine& after) {
  return guess_successors({gone}, before, after)[0];
}

Strings successor_lines(const Successor& successor) {
  Strings lines = {successor.is_guess ? fmt::format("a guess at its successor: {}, since {}",
                                                    successor.name, successor.reason)
                                      : successor.reason};
  for (const auto& entry : successor.declarations) {
    lines.push_back("  " + place_of(entry));
    if (!entry.text.empty()) lines.push_back("    " + mark_changes(entry.text, entry.text).text);
  }
  return lines;
}

Json to_json(const Guess& successor) {
  if (!successor) return {};
  return Json::object({{"name", successor->name},
                       {"guess", successor->is_guess},
                       {"reason", successor->reason},
                       {"declarations", to_json(successor->declarations)}});
}

}  // namespace kfeat
