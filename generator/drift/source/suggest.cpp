#include "drift/source/suggest.hpp"

#include "drift/source/probe_maker.hpp"
#include "drift/source/probe_question.hpp"
#include "drift/source_tree.hpp"
#include "engine/probe/pack_writer.hpp"

namespace kfeat {
namespace {

std::string answers_comment(const MadeProbe& made, const std::vector<Engine*>& engines) {
  Strings parts;
  for (size_t i = 0; i < engines.size(); ++i) {
    const std::string side = i == 0 ? "old" : "new";
    parts.push_back(fmt::format("{}: {}",
                                engines.size() == 2 ? side : engines[i]->target().kernel().release,
                                made.answers[i]));
  }
  return comment_text(join(parts, ", "));
}

// Only one change is blamed for an error, though another on its line may break that line too.
bool may_break(const Drift& drift, const SourceDrift& all) {
  const auto is_on_its_line = [&](const BuildError& error) {
    return has(drift.uses, error.place()) || has(drift.uses, error.origin());
  };
  return drift.breaks || std::ranges::any_of(all.other_errors, is_on_its_line) ||
         std::ranges::any_of(all.changes, [&](const Drift& other) {
           return std::ranges::any_of(other.errors, is_on_its_line);
         });
}

std::string entry_for(const Drift& drift, const std::string& release,
                      const std::optional<MadeProbe>& made, const std::vector<Engine*>& engines) {
  const std::string doc = fmt::format("{} on {}: {}", drift.title(), release, drift.detail);
  if (!made) return comment_text("No probe was found for " + doc);
  std::string text = answers_comment(*made, engines);
  if (!drift.breaks) text += "# Harmless: this change breaks no line of the source.\n";
  if (made->home == MadeProbe::Home::given_pack)
    return text + comment_text(fmt::format("Your {} already asks about {}", made->probe.name, doc));
  if (made->home == MadeProbe::Home::built_in_pack)
    text += fmt::format("# Test the built-in {}, which this table brings in.\n", made->probe.name);
  return text + made->tables(doc);
}

}  // namespace

std::string advice_for_error(const BuildError& error) {
  if (!contains(source_line_at(error.origin()), "MODULE_IMPORT_NS") &&
      !contains(error.message, " from namespace "))
    return "";
  return "write KFEAT_IMPORT_NS(NAME), from kfeat_config.h, which suits the kernels on both sides "
         "of Linux 6.13";
}

std::string suggest_probes(const std::vector<SourceDrift>& drifts,
                           const std::vector<Engine*>& engines, const Probes& given,
                           const Uses& uses, Console& console) {
  std::vector<ProbeWish> wishes;
  Strings releases;  // Of the first target on which each wish's change was seen.
  Strings comments;
  for (size_t side = 1; side < engines.size(); ++side) {
    const std::string& release = engines[side]->target().kernel().release;
    for (const auto& drift : drifts[side - 1].changes) {
      if (drift.kind == DriftKind::kbuild) {
        if (drift.breaks)
          comments.push_back(comment_text(
              fmt::format("No probe mends {} on {}: {}", drift.title(), release, drift.detail)));
        continue;
      }
      auto wish = std::ranges::find_if(wishes, [&](const ProbeWish& other) {
        return other.drift.kind == drift.kind && other.drift.new_header == drift.new_header &&
               question_about(other.drift) == question_about(drift);
      });
      if (wish == wishes.end()) {
        wish = wishes.insert(wish, {drift, {drift.old_headers}});
        wish->is_good = [](const Strings&) { return true; };
        releases.push_back(release);
      }
      wish->drift.breaks = wish->drift.breaks || may_break(drift, drifts[side - 1]);
      wish->header_chains.push_back(drift.new_headers);
      wish->is_good = [side, before = wish->is_good](const Strings& answers) {
        return answers[0] != answers[side] && before(answers);
      };
    }
    for (const auto& error : drifts[side - 1].other_errors) {
      const std::string advice = advice_for_error(error);
      comments.push_back(comment_text(fmt::format("No probe mends this error on {}: {}: {}",
                                                  release, error.origin(), error.message)) +
                         (advice.empty() ? "" : comment_text("fix: " + advice)));
    }
  }
  const auto made = make_probes(wishes, engines, given, uses.identifiers(), console);
  Strings entries;
  for (size_t i = 0; i < wishes.size(); ++i) {
    const auto is_same = [&](const std::optional<MadeProbe>& other) {
      return made[i] && other && other->probe.name == made[i]->probe.name;
    };
    if (std::none_of(made.begin(), made.begin() + static_cast<long>(i), is_same))
      entries.push_back(entry_for(wishes[i].drift, releases[i], made[i], engines));
  }
  append(entries, comments);
  if (entries.empty()) return "# The source meets no drift, so there is nothing to probe.";
  return std::string(trim(join(entries, "\n")));
}

}  // namespace kfeat
