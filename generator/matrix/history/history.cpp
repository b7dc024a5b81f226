#include "matrix/history/history.hpp"

#include <set>

namespace kfeat {
namespace {

// The targets that have answered, and those that still might.
std::vector<size_t> candidates_for(const Topic& topic, const History& history) {
  // All trees get the same options, so what one of them was not asked, none will be.
  const bool trees_can_tell =
      !topic.only_in_saved_reports &&
      std::ranges::none_of(history.targets, [&](const HistoryTarget& target) {
        const Result* result = target.cell.report.find(topic.name);
        return target.spec && result != nullptr && result->not_asked;
      });
  std::vector<size_t> candidates;
  for (size_t i = 0; i < history.targets.size(); ++i) {
    const HistoryTarget& target = history.targets[i];
    if (target.asked ? history.answer(topic, i) != nullptr : !target.spec || trees_can_tell)
      candidates.push_back(i);
  }
  return candidates;
}

// Asks for both ends first, and then for the middle between any two neighbouring answers that
// differ. A broken target is no candidate any more, so the one beside it takes its place.
void add_bisection_steps(const Topic& topic, const History& history, std::set<size_t>& steps) {
  const std::vector<size_t> candidates = candidates_for(topic, history);
  if (candidates.empty()) return;
  // An implied export has an answer only where its name is present, so the ends need not give one.
  if (!topic.is_implied) {
    bool ends_known = true;
    for (const size_t end : {candidates.front(), candidates.back()}) {
      if (history.targets[end].asked) continue;
      steps.insert(end);
      ends_known = false;
    }
    if (!ends_known) return;
  }
  const auto spans = history.spans(topic);
  for (size_t i = 1; i < spans.size(); ++i) {
    const auto from = std::ranges::upper_bound(candidates, spans[i - 1].last());
    const auto to = std::ranges::lower_bound(candidates, spans[i].first());
    if (from < to) steps.insert(*(from + (to - from - 1) / 2));
  }
}

void ask_together(const std::vector<HistoryTarget*>& targets, const AskCells& ask) {
  if (targets.empty()) return;
  std::vector<CellSpec> specs;
  specs.reserve(targets.size());
  for (const HistoryTarget* target : targets) specs.push_back(*target->spec);
  std::vector<Cell> cells = ask(specs);
  for (size_t i = 0; i < targets.size(); ++i) targets[i]->cell = std::move(cells.at(i));
}

}  // namespace

std::string Topic::word_for(const Result& result) const {
  if (kind == TopicKind::probe) return result.shown();
  if (kind == TopicKind::c_name) return result.answer == Answer::yes ? "present" : "absent";
  return result.answer == Answer::yes ? "exported" : "not exported";
}

bool Topic::is_same(const Result& a, const Result& b) const {
  return a.same_answer(b) && (kind != TopicKind::c_name || a.define == b.define);
}

const Result* History::answer(const Topic& topic, size_t target) const {
  const Result* result =
      targets[target].asked ? targets[target].cell.report.find(topic.name) : nullptr;
  return result == nullptr || result->not_asked ? nullptr : result;
}

std::vector<AnswerSpan> History::spans(const Topic& topic) const {
  std::vector<AnswerSpan> found;
  const Result* previous = nullptr;
  for (size_t i = 0; i < targets.size(); ++i) {
    const Result* result = answer(topic, i);
    if (result == nullptr) continue;
    if (previous == nullptr || !topic.is_same(*previous, *result)) found.emplace_back();
    found.back().answered.push_back(i);
    previous = result;
  }
  return found;
}

std::vector<size_t> History::next_to_ask() const {
  std::set<size_t> steps;
  if (bisect) {
    for (const auto& topic : topics) add_bisection_steps(topic, *this, steps);
  } else {
    for (size_t i = 0; i < targets.size(); ++i) {
      if (!targets[i].asked) steps.insert(i);
    }
  }
  return {steps.begin(), steps.end()};
}

void ask_targets(History& history, const AskCells& ask) {
  for (auto steps = history.next_to_ask(); !steps.empty(); steps = history.next_to_ask()) {
    std::vector<HistoryTarget*> together;
    for (const size_t step : steps) {
      HistoryTarget& target = history.targets[step];
      target.asked = true;
      if (!target.spec) continue;
      // Two --prepare commands at once could check out different tags in one work tree.
      target.spec->prepare.empty() ? together.push_back(&target) : ask_together({&target}, ask);
    }
    ask_together(together, ask);
  }
}

}  // namespace kfeat
