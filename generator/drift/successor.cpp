#include "drift/successor.hpp"

#include <nlohmann/json.hpp>

#include "base/ctext/includes.hpp"
#include "drift/change.hpp"
#include "drift/header_search.hpp"
#include "drift/successor_clues.hpp"
#include "engine/query/declarations.hpp"
#include "engine/report/report_json.hpp"

namespace kfeat {
namespace {

using Guess = std::optional<Successor>;

// One kernel's headers, as far as they have been preprocessed.
class KernelHeaders {
 public:
  explicit KernelHeaders(Engine& side) : engine(side), toolchain(side.target().toolchain()) {}

  bool has_header(const std::string& name) const {
    return !engine.target().hides_header(name) && toolchain.find_header(name);
  }

  // What a module sees if it includes the header. It is empty if the preprocessor fails. Only the
  // last is kept, since an index is large.
  const HeaderIndex& read(const std::string& header) {
    if (index_ && header == header_) return *index_;
    Strings includes = {"linux/module.h"};
    if (has_header(header)) includes.push_back(header);
    Compiler& compiler = engine.compiler_for();
    compiler.submit(
        {include_lines(includes), Stage::preprocess, {"-dD"}},
        [&](const Compiled& run) { index_.emplace(run.succeeded ? read_file(run.output) : ""); });
    compiler.context().runner.wait();
    header_ = header;
    return *index_;
  }

  // The files of the index that `#include` knows by this name: a header and its uapi half.
  std::set<uint32_t> files_named(const HeaderIndex& index, const std::string& header) const {
    std::set<uint32_t> found;
    for (uint32_t i = 1; i < index.files.size(); ++i) {
      const std::string& path = index.files[i].path;
      if (path.ends_with(header) && toolchain.header_name(path) == header) found.insert(i);
    }
    return found;
  }

  std::string header_of(const HeaderIndex& index, const Declared& entry) const {
    return toolchain.header_name(index.files[entry.position.file].path);
  }

  std::vector<Declaration> quote(const HeaderIndex& index, const std::string& name,
                                 const std::string& member = "") const {
    return with_origins(Quoter(index, toolchain).look_up(name, member), &engine.target().stack());
  }

  Engine& engine;
  const Toolchain& toolchain;

 private:
  std::string header_;
  std::optional<HeaderIndex> index_;
};

const Declared* find_any(const HeaderIndex& index, const std::string& name) {
  const Declared* declared = index.find(name);
  return declared != nullptr ? declared : index.find_macro(name);
}

// "x" for "x", "struct x" and "struct y.x".
std::string own_word(const CName& name) {
  const std::string text = name.text();
  return text.substr(text.find_last_of(" .") + 1);
}

std::string in_words(Strings parts) {
  if (parts.size() < 2) return join(parts, "");
  const std::string last = parts.back();
  parts.pop_back();
  return join(parts, ", ") + " and " + last;
}

Sketches sketch_all(const HeaderIndex& index, const std::vector<Declared>& entries) {
  Sketches found;
  found.reserve(entries.size());
  for (const auto& entry : entries) found.push_back(sketch_of(index, entry));
  return found;
}

// The key with the most votes, if it has more than all the others together.
std::string majority(const Strings& votes) {
  for (const auto& vote : votes) {
    if (static_cast<size_t>(std::ranges::count(votes, vote)) * 2 > votes.size()) return vote;
  }
  return "";
}

class SuccessorSearch {
 public:
  SuccessorSearch(const std::vector<Loss>& losses, Engine& before, Engine& after)
      : old_(before), new_(after) {
    std::set<std::string> lost_words;
    for (const auto& loss : losses) {
      if (!loss.name.is_header) lost_words.insert(own_word(loss.name));
    }
    if (lost_words.empty()) return;
    for_each_header(old_.toolchain.include_dirs, [&](const fs::path& path, std::string_view text) {
      for (const auto& word : lost_words) {
        if (!has_word(text, word)) continue;
        const std::string folder = contains(path.native(), "/uapi/") ? "uapi/" : "";
        const auto twin =
            new_.toolchain.find_header(folder + old_.toolchain.header_name(path.native()));
        if (twin) append(replacements_[word], replacements_in_lines(word, text, read_file(*twin)));
      }
    });
  }

  Guess guess(const Loss& loss) {
    if (loss.name.is_header) return for_header(loss.name.subject);
    const HeaderIndex& was = old_.read(loss.header);
    const Declared* declared = find_any(was, loss.name.subject);
    if (declared == nullptr) return std::nullopt;
    std::string header = loss.header;
    if (!new_.has_header(header)) header = for_header(header).value_or(Successor()).name;
    const HeaderIndex& now = new_.read(header);
    if (now.items.empty()) return std::nullopt;
    return loss.name.member.empty() ? for_name(loss.name, *declared, was, now)
                                    : for_member(loss.name, *declared, was, now);
  }

 private:
  Guess for_header(const std::string& header) {
    const HeaderIndex& was = old_.read(header);
    Strings names;
    for (const auto& sketch : sketch_files(was, old_.files_named(was, header))) {
      const bool is_guard = sketch.role == Sketch::Role::constant && sketch.shape.empty() &&
                            sketch.declared->kind == Entity::macro;
      if (!is_guard) names.push_back(sketch.name);
    }
    // A few of them, from all over the file, show where the rest went.
    constexpr size_t kSample = 16;
    Strings sample;
    for (size_t i = 0; i < std::min(kSample, names.size()); ++i)
      sample.push_back(names[i * names.size() / std::min(kSample, names.size())]);
    Strings homes;
    for (const auto& entry : propose_headers(sample, new_.engine.target()))
      homes.push_back(entry.second[0]);
    Strings candidates = headers_of_like_name(header, new_.engine.target());
    if (const std::string home = majority(homes); !home.empty()) append_new(candidates, home);
    for (const auto& candidate : candidates) {
      const HeaderIndex& now = new_.read(candidate);
      if (now.items.empty()) continue;
      const auto kept = static_cast<size_t>(std::ranges::count_if(
          names, [&](const std::string& name) { return find_any(now, name) != nullptr; }));
      if (kept * 2 < names.size()) continue;
      const fs::path file = *new_.toolchain.find_header(candidate);
      return Successor{candidate, with_origins({{candidate, file}}, &new_.engine.target().stack()),
                       names.empty()
                           ? "it has the same file name"
                           : fmt::format("it gives {} of the {} that the old header declared", kept,
                                         count_of(names.size(), "name"))};
    }
    return std::nullopt;
  }

  Guess for_name(const CName& name, const Declared& declared, const HeaderIndex& was,
                 const HeaderIndex& now) {
    const std::string header = old_.header_of(was, declared);
    const std::string keyword = name.subject.substr(0, name.subject.find(' ') + 1);
    const auto named = [&](const std::string& other, const std::string& reason) -> Guess {
      if (other.empty()) return std::nullopt;
      auto quoted = new_.quote(now, other);
      if (quoted.empty()) quoted = look_up_names({{other}}, new_.engine)[0].declarations;
      return quoted.empty() ? Guess() : Successor{other, quoted, reason};
    };
    const fs::path file = old_.toolchain.resolve(was.files[declared.position.file].path);
    if (auto found = named(advised_name(try_read(file).value_or(""), declared.position.line),
                           "the comment on the old one says to use it"))
      return found;
    const Strings& lines = replacements_[own_word(name)];
    if (const std::string other = majority(lines); !other.empty()) {
      if (auto found = named(keyword + other, stands_in_its_place(lines, other))) return found;
    }

    const Sketches before = sketch_files(was, old_.files_named(was, header));
    std::set<uint32_t> files = new_.files_named(now, header);
    // If the header is gone, its place is wherever its other declarations went.
    for (const auto& sketch : files.empty() ? before : Sketches()) {
      if (const Declared* kept = find_any(now, sketch.name)) files.insert(kept->position.file);
    }
    Sketches after = sketch_files(now, files);
    // What merely came from another header is not new.
    std::erase_if(after, [&](const Sketch& sketch) {
      const Declared* known = find_any(was, sketch.name);
      return known != nullptr && old_.header_of(was, *known) != header;
    });
    if (const auto match = closest_newcomer(sketch_of(was, declared), before, after)) {
      return named(match->sketch->name, fmt::format("it is new in <{}>, with {}",
                                                    new_.header_of(now, *match->sketch->declared),
                                                    in_words(match->shared)));
    }
    return named(wrapped_name(was, declared), "the old one was only a wrapper around it");
  }

  Guess for_member(const CName& name, const Declared& old_type, const HeaderIndex& was,
                   const HeaderIndex& now) {
    const Declared* new_type = now.find(name.subject);
    if (new_type == nullptr) return std::nullopt;
    const size_t dot = name.member.rfind('.');
    const std::string path = dot == std::string::npos ? "" : name.member.substr(0, dot + 1);
    const MemberWalk old_owner = was.walk_members(old_type, path);
    const MemberWalk new_owner = now.walk_members(*new_type, path);
    if (!old_owner.missing.empty() || !new_owner.missing.empty()) return std::nullopt;
    const std::vector<Declared> old_members = was.members(old_owner.reached);
    const std::vector<Declared> new_members = now.members(new_owner.reached);
    const Sketches before = sketch_all(was, old_members);
    const Sketches after = sketch_all(now, new_members);
    const std::string word = own_word(name);
    const auto lost = std::ranges::find(before, word, &Sketch::name);
    if (lost == before.end()) return std::nullopt;
    const auto named = [&](const std::string& member, const std::string& reason) {
      return Successor{fmt::format("{}.{}{}", name.subject, path, member),
                       new_.quote(now, name.subject, path + member), reason};
    };
    const auto is_new = [&](const std::string& member) {
      return std::ranges::count(after, member, &Sketch::name) >
             std::ranges::count(before, member, &Sketch::name);
    };

    for (const auto& part : after) {
      const std::string inner = part.name + "." + word;
      if (!contains(part.shape[0], "*") &&
          now.walk_members(new_owner.reached, inner).missing.empty() &&
          !was.walk_members(old_owner.reached, inner).missing.empty())
        return named(inner, fmt::format("a member of that name is new in {}", part.name));
    }
    // Other structs have members of the same name, so only the lines that lead here count.
    Strings lines = replacements_[word];
    std::erase_if(lines, [&](const std::string& other) { return !is_new(other); });
    if (const std::string other = majority(lines); !other.empty())
      return named(other, stands_in_its_place(lines, other));
    if (const auto match = closest_newcomer(*lost, before, after))
      return named(match->sketch->name, "it is a new member with " + in_words(match->shared));
    // A new pointer to a struct may lead to what the old member pointed to.
    for (const auto& part : after) {
      if (!is_new(part.name) || !lost->shape[0].starts_with("struct ")) continue;
      const std::vector<Declared> inner = now.members(*part.declared);
      for (const auto& sketch : sketch_all(now, inner)) {
        if (sketch.shape == lost->shape && name_likeness(word, sketch.name, {}) >= 0.5) {
          return named(part.name, fmt::format("it is a new member, whose own member {} has the old "
                                              "one's type and a like name",
                                              sketch.name));
        }
      }
    }
    return std::nullopt;
  }

  static std::string stands_in_its_place(const Strings& lines, const std::string& other) {
    return fmt::format("it has taken the old one's place in {} of the headers' own code",
                       count_of(static_cast<size_t>(std::ranges::count(lines, other)), "line"));
  }

  KernelHeaders old_;
  KernelHeaders new_;
  /// For each lost word, what stands in its place on each line that used it.
  std::map<std::string, Strings> replacements_;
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
