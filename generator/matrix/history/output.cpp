#include "matrix/history/output.hpp"

#include <nlohmann/json.hpp>

#include "engine/report/markdown.hpp"
#include "engine/report/report_json.hpp"
#include "engine/report/terminal.hpp"
#include "matrix/history/declaration_lines.hpp"

namespace kfeat {
namespace {

constexpr const char* kAssumption =
    "--bisect assumes a single change: where two targets agree, those between them are not asked";

// One change, between the last target of a span and the first of the next.
struct Transition {
  size_t from = 0;
  size_t to = 0;
  const Result& before;
  const Result& after;
};

// A topic in the same shape for the terminal and for Markdown.
struct Section {
  std::string title;
  std::string question;
  std::vector<Strings> spans;                            // the answer, the targets, their number
  std::vector<std::pair<std::string, Strings>> changes;  // a headline, and the lines of a diff
};

std::vector<Transition> steps_of(const Topic& topic, const History& history) {
  const auto spans = history.spans(topic);
  std::vector<Transition> steps;
  for (size_t i = 1; i < spans.size(); ++i) {
    const size_t from = spans[i - 1].last();
    const size_t to = spans[i].first();
    steps.push_back({from, to, *history.answer(topic, from), *history.answer(topic, to)});
  }
  return steps;
}

// The names of the targets from `first` up to, but not with, `end`.
Strings target_names(const History& history, size_t first, size_t end) {
  Strings names;
  for (size_t i = first; i < end; ++i) names.push_back(history.targets[i].cell.name);
  return names;
}

// A prepared tree is gone by now, so a header is named from the top of its tree.
std::vector<Declaration> within_tree(const Result& result, const Cell& cell) {
  const TargetInfo& target = cell.report.target;
  std::vector<Declaration> declarations = result.declarations;
  for (auto& entry : declarations) {
    for (const std::string& tree : {target.stack_path, target.source, target.objects}) {
      if (!tree.empty() && entry.file.starts_with(tree + "/")) entry.file.erase(0, tree.size() + 1);
    }
  }
  return declarations;
}

Strings diff_lines(char sign, const Result& result, const Cell& cell, const Result& other) {
  Strings found;
  for (const auto& entry : within_tree(result, cell)) {
    // A `code` probe has the declarations of all that it names, and most of them are no news.
    if (result.declarations.size() > 2 &&
        std::ranges::find(other.declarations, entry.text, &Declaration::text) !=
            other.declarations.end()) {
      continue;
    }
    found.push_back(fmt::format("{} {}:{}{}", sign, entry.file, entry.line,
                                entry.origin == Origin::ofed ? " (the OFED's)" : ""));
    for (const auto& line : declaration_lines(entry, other.declarations))
      found.push_back(fmt::format("{}   {}", trim(line).starts_with('^') ? ' ' : sign, line));
  }
  if (found.empty() && !result.reason.empty())
    found.push_back(fmt::format("{} {}", sign, result.reason));
  for (auto& line : found) line = printable(line);
  return found;
}

// A number, or a change that lies in a macro or an #if, does not show in the header's own text.
Strings compiled_lines(char sign, const Result& result, const Result& other) {
  if (!result.value.empty()) return {fmt::format("{}   its value is {}", sign, result.value)};
  if (result.define == other.define ||
      !std::ranges::equal(result.declarations, other.declarations, {}, &Declaration::text,
                          &Declaration::text)) {
    return {};
  }
  return {printable(
      fmt::format("{}   as compiled: {}", sign, first_difference(result.define, other.define)))};
}

std::string headline(const Transition& step, const Topic& topic, const History& history) {
  const std::string before = topic.word_for(step.before);
  const std::string after = topic.word_for(step.after);
  const Strings suspects = target_names(history, step.from + 1, step.to + 1);
  return printable(fmt::format(
      "{} in {}{}, after {}{}", before == after ? "declared differently" : before + " -> " + after,
      suspects.size() > 1 ? "one of " : "", join(suspects, ", "),
      history.targets[step.from].cell.name,
      suspects.size() > 1 ? "; only the last of those has an answer" : ""));
}

Strings span_row(const AnswerSpan& span, const Topic& topic, const History& history) {
  const Strings names = target_names(history, span.first(), span.last() + 1);
  std::string count = count_of(names.size(), "target");
  if (span.answered.size() < names.size())
    count += fmt::format(", {} of them answered", span.answered.size());
  return {topic.word_for(*history.answer(topic, span.first())),
          printable(names.size() == 1 ? names[0] : names.front() + " .. " + names.back()), count};
}

// Most names are never exported, or always, and that needs no mention.
bool is_worth_showing(const Topic& topic, const History& history) {
  return !topic.is_implied || history.spans(topic).size() > 1;
}

std::string question_of(const Topic& topic, const History& history) {
  const auto spans = history.spans(topic);
  return spans.empty() ? "" : history.answer(topic, spans.back().last())->question;
}

// The sound targets that were asked and have no answer, such as saved reports for a C name.
Strings not_compared(const Topic& topic, const History& history) {
  Strings names;
  for (size_t i = 0; i < history.targets.size() && !topic.is_implied; ++i) {
    const HistoryTarget& target = history.targets[i];
    if (target.asked && !target.is_broken() && history.answer(topic, i) == nullptr)
      names.push_back(target.cell.name);
  }
  return names;
}

std::vector<Section> sections_of(const History& history) {
  std::vector<Section> sections;
  for (const auto& topic : history.topics) {
    const auto spans = history.spans(topic);
    if (!is_worth_showing(topic, history) || (!history.named && spans.size() < 2)) continue;
    Section section{printable(topic.name), printable(question_of(topic, history))};
    if (spans.empty()) section.spans.push_back({"not asked", "no target has an answer", ""});
    for (const auto& span : spans) section.spans.push_back(span_row(span, topic, history));
    if (const Strings names = not_compared(topic, history); !spans.empty() && !names.empty())
      section.spans.push_back(
          {"not compared", printable(join(names, ", ")), count_of(names.size(), "target")});
    for (const auto& step : steps_of(topic, history)) {
      Strings diff = diff_lines('-', step.before, history.targets[step.from].cell, step.after);
      const bool is_c_name = topic.kind == TopicKind::c_name;
      if (is_c_name) append(diff, compiled_lines('-', step.before, step.after));
      append(diff, diff_lines('+', step.after, history.targets[step.to].cell, step.before));
      if (is_c_name) append(diff, compiled_lines('+', step.after, step.before));
      section.changes.emplace_back(headline(step, topic, history), std::move(diff));
    }
    sections.push_back(std::move(section));
  }
  return sections;
}

size_t count_asked(const History& history) {
  return static_cast<size_t>(std::ranges::count_if(history.targets, &HistoryTarget::asked));
}

size_t count_prepared(const History& history) {
  return static_cast<size_t>(std::ranges::count_if(history.targets, [](const auto& target) {
    return target.asked && target.spec && !target.spec->prepare.empty();
  }));
}

std::string history_summary(const History& history) {
  size_t topics = 0;
  size_t changing = 0;
  size_t unanswered = 0;
  for (const auto& topic : history.topics) {
    if (!is_worth_showing(topic, history)) continue;
    const auto spans = history.spans(topic);
    ++topics;
    changing += spans.size() > 1 ? 1 : 0;
    // One answer alone has been compared with nothing.
    const bool is_alone =
        spans.size() == 1 && spans[0].answered.size() == 1 && history.targets.size() > 1;
    unanswered += spans.empty() || is_alone ? 1 : 0;
  }
  std::string text =
      fmt::format("{} of {} changed", changing, count_of(topics, history.named ? "name" : "probe"));
  if (unanswered > 0) text += fmt::format(", {} not compared", unanswered);
  text += fmt::format("; asked {} of {}", count_asked(history),
                      count_of(history.targets.size(), "target"));
  if (const size_t prepared = count_prepared(history); prepared > 0)
    text += ", preparing " + count_of(prepared, "tree");
  return text;
}

const char* status_of(const HistoryTarget& target) {
  if (!target.asked) return "not asked";
  return target.cell.is_unsupported() ? "unsupported" : target.is_broken() ? "broken" : "ok";
}

Strings stepped_over(const History& history) {
  Strings found;
  for (const auto& target : history.targets) {
    if (target.is_broken()) {
      found.push_back(printable(fmt::format("stepped over {}, which is {}: {}", target.cell.name,
                                            status_of(target), first_line(target.cell.message))));
    }
  }
  return found;
}

Json side_of_change(const Topic& topic, const Result& result, const Cell& cell) {
  return Json::object(
      {{"target", cell.name},
       {"answer", topic.word_for(result)},
       {"value", result.value.empty() ? Json() : parse_json(result.value, result.name)},
       {"reason", text_or_null(result.reason)},
       {"declarations", to_json(within_tree(result, cell))}});
}

Json topic_json(const Topic& topic, const History& history) {
  Json spans = Json::array();
  for (const auto& span : history.spans(topic)) {
    const Strings names = target_names(history, span.first(), span.last() + 1);
    Strings answered;
    for (const size_t i : span.answered) answered.push_back(history.targets[i].cell.name);
    spans.push_back(Json::object({{"answer", topic.word_for(*history.answer(topic, span.first()))},
                                  {"first", names.front()},
                                  {"last", names.back()},
                                  {"answered", answered}}));
  }
  Json changes = Json::array();
  for (const auto& step : steps_of(topic, history)) {
    changes.push_back(
        Json::object({{"old", side_of_change(topic, step.before, history.targets[step.from].cell)},
                      {"new", side_of_change(topic, step.after, history.targets[step.to].cell)},
                      {"between", target_names(history, step.from + 1, step.to)}}));
  }
  const char* kind = topic.kind == TopicKind::probe    ? "probe"
                     : topic.kind == TopicKind::c_name ? "name"
                                                       : "export";
  return Json::object({{"kind", kind},
                       {"question", text_or_null(question_of(topic, history))},
                       {"spans", spans},
                       {"changes", changes},
                       {"not_compared", not_compared(topic, history)}});
}

}  // namespace

void print_history(const History& history, Console& console) {
  for (auto& section : sections_of(history)) {
    console.print(console.paint(Colour::bold, section.title) +
                  (section.question.empty() ? "" : ": " + section.question));
    for (auto& row : section.spans) row[0].insert(0, "  ");
    print_table(section.spans, console);
    for (const auto& [title, diff] : section.changes) {
      console.print("\n  " + title);
      for (const auto& line : diff) {
        const Colour colour = line[0] == '+' ? Colour::green : Colour::red;
        console.print("  " + (line[0] == ' ' ? line : console.paint(colour, line)));
      }
    }
    console.print();
  }
  for (const auto& line : stepped_over(history)) console.print(line);
  console.print(history_summary(history));
  if (history.bisect) console.print(kAssumption);
}

std::string to_markdown(const History& history) {
  std::string text = fmt::format("## kfeat history\n\n{}.\n", history_summary(history));
  if (history.bisect) text += fmt::format("\n{}.\n", kAssumption);
  const Strings broken_targets = stepped_over(history);
  if (!broken_targets.empty()) text += "\n";
  for (const auto& line : broken_targets) text += fmt::format("- {}\n", markdown_text(line));
  for (auto& section : sections_of(history)) {
    text += fmt::format("\n### {}\n\n", markdown_code(section.title));
    if (!section.question.empty()) text += markdown_text("Question: " + section.question) + "\n\n";
    section.spans.insert(section.spans.begin(), {"answer", "targets", "number"});
    text += markdown_table(section.spans);
    for (const auto& [title, diff] : section.changes) {
      text += fmt::format("\n{}\n", markdown_text(title));
      if (!diff.empty()) text += "\n" + markdown_block(join(diff, "\n"), "diff");
    }
  }
  return text;
}

Json to_json(const History& history) {
  Json targets = Json::array();
  for (const auto& target : history.targets) {
    const char* status = status_of(target);
    targets.push_back(
        Json::object({{"name", target.cell.name},
                      {"release", text_or_null(target.cell.report.target.release)},
                      {"status", status},
                      {"message", text_or_null(target.is_broken() ? target.cell.message : "")}}));
  }
  Json topics = Json::object();
  for (const auto& topic : history.topics) {
    if (is_worth_showing(topic, history))
      add_member(topics, topic.name, topic_json(topic, history));
  }
  return Json::object({{"format", 1},
                       {"bisect", history.bisect},
                       {"assumption", text_or_null(history.bisect ? kAssumption : "")},
                       {"asked", count_asked(history)},
                       {"prepared", count_prepared(history)},
                       {"targets", targets},
                       {"names", topics}});
}

}  // namespace kfeat
