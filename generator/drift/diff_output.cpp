#include "drift/diff_output.hpp"

#include <array>

#include <nlohmann/json.hpp>

#include "engine/report/markdown.hpp"
#include "engine/report/report_json.hpp"

namespace kfeat {
namespace {

using Declarations = std::vector<Declaration>;

// One entry of the comparison, in the same shape for the terminal and for Markdown.
struct Entry {
  std::string title;
  std::string change;
  Strings lines;
};

std::string_view kind_name(DriftKind kind) {
  constexpr std::array<const char*, 7> kNames = {"vanished", "type",     "arity", "export",
                                                 "moved",    "collides", "kbuild"};
  return kNames.at(static_cast<size_t>(kind));
}

Marked mark(const Declaration& entry, const Declarations& others) {
  // A name can be both a macro and a function, so each is compared with one of its own kind.
  const Declaration* match = nullptr;
  for (const auto& other : others) {
    if (other.name != entry.name || other.lacks_member) continue;
    if (match == nullptr || other.text.starts_with('#') == entry.text.starts_with('#'))
      match = &other;
  }
  return mark_changes(entry.text, match != nullptr ? match->text : entry.text);
}

// A `code` probe has the declarations of all that it names; those alike on both sides are left out.
Strings side_lines(char sign, const Declarations& ours, const Declarations& theirs,
                   const std::string& otherwise) {
  Strings lines;
  for (const auto& entry : ours) {
    const auto same = [&](const Declaration& other) { return other.text == entry.text; };
    if (ours.size() > 2 && std::ranges::any_of(theirs, same)) continue;
    const Marked marked = mark(entry, theirs);
    lines.push_back(fmt::format("{} {}", sign, place_of(entry)));
    lines.push_back(fmt::format("{}   {}", sign, entry.lacks_member ? entry.text : marked.text));
    if (!marked.marks.empty() && !entry.lacks_member) lines.push_back("    " + marked.marks);
  }
  if (lines.empty() && !otherwise.empty()) lines.push_back(fmt::format("{} {}", sign, otherwise));
  return lines;
}

std::string error_line(const BuildError& error) {
  const std::string from = error.expanded_at.empty() ? "" : ", from " + error.origin();
  return fmt::format("  {}{}: {}", error.place(), from, error.message);
}

Entry change_entry(const Drift& drift) {
  Entry entry{drift.title(), drift.detail};
  append(entry.lines, side_lines('-', drift.before, drift.after, ""));
  append(entry.lines, side_lines('+', drift.after, drift.before, ""));
  for (const auto& line : drift.successor ? successor_lines(*drift.successor) : Strings())
    entry.lines.push_back("  " + line);
  for (const auto& use : drift.uses) entry.lines.push_back("  used at " + use);
  entry.lines.emplace_back(drift.breaks ? "  it breaks the build" : "  it still compiles");
  for (const auto& error : drift.errors) entry.lines.push_back("  " + error_line(error));
  return entry;
}

// What breaks the build, then what could not be checked, and then what is harmless.
void add_source_entries(const SourceDrift& source, std::vector<Entry>& entries) {
  const auto add_errors = [&](Entry entry, const std::vector<BuildError>& errors) {
    for (const auto& error : errors) entry.lines.push_back(error_line(error));
    if (!errors.empty()) entries.push_back(entry);
  };
  for (const auto& drift : source.changes) {
    if (drift.breaks) entries.push_back(change_entry(drift));
  }
  add_errors({"other errors", "no change explains these, and they break the build"},
             source.other_errors);
  add_errors({"not checked", "these lines fail on the old side already"}, source.old_errors);
  Entry notes{"notes", "these do not change the verdict"};
  for (const auto& note : source.notes) notes.lines.push_back("  " + note);
  if (!source.notes.empty()) entries.push_back(notes);
  for (const auto& drift : source.changes) {
    if (!drift.breaks) entries.push_back(change_entry(drift));
  }
}

std::string verdict(const SourceDrift& source) {
  if (!source.old_errors.empty()) return "The source does not build on the old side";
  if (!source.breaks()) {
    return source.link_checked ? "The source compiles and links on the new side"
                               : "The source compiles on the new side; its link was not checked, "
                                 "for want of Module.symvers";
  }
  const auto breaking = static_cast<size_t>(std::ranges::count_if(source.changes, &Drift::breaks));
  return fmt::format("The source does not build on the new side: {}, and {}",
                     count_of(breaking, "breaking change"),
                     count_of(source.other_errors.size(), "other error"));
}

Json errors_json(const std::vector<BuildError>& errors) {
  Json list = Json::array();
  for (const auto& error : errors) {
    list.push_back(Json::object({{"file", error.file},
                                 {"line", error.line == 0 ? Json() : Json(error.line)},
                                 {"message", error.message},
                                 {"expanded_at", error.expanded_at}}));
  }
  return list;
}

std::vector<Entry> entries_of(const Comparison& comparison) {
  std::vector<Entry> entries;
  for (const auto& [before, after] : comparison.probes) {
    Entry entry{before.name, fmt::format("{} -> {}", before.shown(), after.shown())};
    if (!after.question.empty()) entry.lines.push_back("  " + after.question);
    append(entry.lines, side_lines('-', before.declarations, after.declarations, before.reason));
    append(entry.lines, side_lines('+', after.declarations, before.declarations, after.reason));
    entries.push_back(entry);
  }
  if (comparison.source) add_source_entries(*comparison.source, entries);
  return entries;
}

std::string describe(const TargetInfo& target, const std::string& header) {
  if (!header.empty()) return "the header " + header;
  return fmt::format("{}, RDMA stack: {}", target.release, target.describe_stack());
}

std::string summary(const Comparison& comparison) {
  std::string text = fmt::format("{} of {} differ", comparison.probes.size(),
                                 count_of(comparison.compared, "probe"));
  if (comparison.source && comparison.compared == 0 && comparison.not_compared.empty())
    text = "no probe was asked, since the module reads none of kfeat's outputs";
  if (!comparison.not_compared.empty()) {
    text += fmt::format("; {} not compared, for want of Module.symvers",
                        comparison.not_compared.size());
  }
  if (comparison.old_header.empty() != comparison.new_header.empty()) {
    text += fmt::format("; the header has {} that no probe gives",
                        count_of(comparison.only_old.size() + comparison.only_new.size(), "macro"));
  }
  if (!comparison.unprobed.empty())
    text += "; these look like checks, and have no probe: " + join(comparison.unprobed, ", ");
  if (comparison.source && comparison.source->all_changes) {
    text += fmt::format("; {} in what the source uses",
                        count_of(comparison.source->changes.size(), "change"));
  } else if (comparison.source) {
    text += "; --verbose also looks for changes in the files that build";
  }
  return text;
}

Json side_json(const Declarations& ours, const Declarations& theirs, Json json) {
  Strings changed;
  for (const auto& entry : ours) append(changed, mark(entry, theirs).changed);
  add_member(json, "changed", changed);
  return json;
}

}  // namespace

void print_comparison(const Comparison& comparison, Console& console) {
  console.print(fmt::format("old  {}\nnew  {}",
                            describe(comparison.old_target, comparison.old_header),
                            describe(comparison.new_target, comparison.new_header)));
  for (const auto& entry : entries_of(comparison)) {
    console.print(fmt::format("\n{}: {}", console.paint(Colour::bold, entry.title), entry.change));
    for (const auto& line : entry.lines) {
      console.print("  " + console.paint(line[0] == '-'   ? Colour::red
                                         : line[0] == '+' ? Colour::green
                                                          : Colour::plain,
                                         line));
    }
  }
  console.print("\n" + (comparison.source ? verdict(*comparison.source) + ".\n" : "") +
                summary(comparison));
}

std::string to_markdown(const Comparison& comparison) {
  std::string text = fmt::format(
      "## Header drift\n\n- Old: {}\n- New: {}\n\n{}.\n",
      markdown_text(describe(comparison.old_target, comparison.old_header)),
      markdown_text(describe(comparison.new_target, comparison.new_header)), summary(comparison));
  if (comparison.source) text += fmt::format("\n**{}.**\n", verdict(*comparison.source));
  for (const auto& entry : entries_of(comparison)) {
    text +=
        fmt::format("\n### {}: {}\n\n{}", markdown_code(entry.title), markdown_text(entry.change),
                    markdown_block(join(entry.lines, "\n"), "diff"));
  }
  return text;
}

Json to_json(const Comparison& comparison) {
  Json probes = Json::object();
  for (const auto& [before, after] : comparison.probes) {
    add_member(
        probes, before.name,
        Json::object(
            {{"old", side_json(before.declarations, after.declarations, to_json(before, ""))},
             {"new", side_json(after.declarations, before.declarations, to_json(after, ""))}}));
  }
  Json json = Json::object({{"format", 1},
                            {"old", to_json(comparison.old_target)},
                            {"new", to_json(comparison.new_target)},
                            {"compared", comparison.compared},
                            {"not_compared", comparison.not_compared},
                            {"probes", probes},
                            {"unprobed", comparison.unprobed},
                            {"only_old", comparison.only_old},
                            {"only_new", comparison.only_new}});
  if (!comparison.old_header.empty())
    json["old"] = Json::object({{"header", comparison.old_header}});
  if (!comparison.new_header.empty())
    json["new"] = Json::object({{"header", comparison.new_header}});
  if (!comparison.source) return json;
  const auto side = [](const Declarations& ours, const Declarations& theirs,
                       const std::string& type) {
    return side_json(ours, theirs,
                     Json::object({{"type", text_or_null(type)}, {"declarations", to_json(ours)}}));
  };
  Json source = Json::array();
  for (const auto& drift : comparison.source->changes) {
    source.push_back(Json::object({{"name", drift.title()},
                                   {"entity", subject_name(drift.entity)},
                                   {"change", kind_name(drift.kind)},
                                   {"detail", drift.detail},
                                   {"successor", to_json(drift.successor)},
                                   {"uses", drift.uses},
                                   {"breaks", drift.breaks},
                                   {"errors", errors_json(drift.errors)},
                                   {"old", side(drift.before, drift.after, drift.old_type)},
                                   {"new", side(drift.after, drift.before, drift.new_type)}}));
  }
  add_member(json, "source", source);
  add_member(json, "breaks", comparison.source->breaks());
  add_member(json, "other_errors", errors_json(comparison.source->other_errors));
  add_member(json, "old_errors", errors_json(comparison.source->old_errors));
  add_member(json, "link_checked", comparison.source->link_checked);
  add_member(json, "notes", comparison.source->notes);
  return json;
}

}  // namespace kfeat
