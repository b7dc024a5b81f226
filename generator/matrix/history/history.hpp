#pragma once

#include "matrix/matrix.hpp"
#include "matrix/plan.hpp"

// `kfeat history`: the answers of a row of targets in version order, and where they change.
namespace kfeat {

struct HistoryTarget {
  /// Holds the name from the start, and the answers once the target has been asked.
  Cell cell;
  /// How to ask the target. Empty for a saved report, whose cell has its answers already.
  std::optional<CellSpec> spec;
  bool asked = false;

  bool is_broken() const { return asked && cell.report.results.empty(); }
};

enum class TopicKind { probe, c_name, symbol_export };

/// Something whose history is wanted.
struct Topic {
  std::string name;  ///< That of its result in each report.
  TopicKind kind = TopicKind::probe;
  bool only_in_saved_reports = false;  ///< True for a probe that none of the given packs has.
  bool is_implied = false;  ///< True for an export that is followed only because its name is.

  /// A probe's answer, "present" or "absent", or "exported" or "not exported".
  std::string word_for(const Result& result) const;
  /// For a C name, its `Definition` counts too.
  bool is_same(const Result& a, const Result& b) const;
};

/// Neighbouring targets with one answer. The numbers are positions in `History::targets`.
struct AnswerSpan {
  std::vector<size_t> answered;  ///< Those that gave the answer; any between them are passed over.

  size_t first() const { return answered.front(); }
  size_t last() const { return answered.back(); }
};

struct History {
  std::vector<HistoryTarget> targets;  ///< The oldest first.
  std::vector<Topic> topics;
  bool bisect = false;
  bool named = false;  ///< True if the user named the topics, false if they are all the probes.

  /// Null if the target has not been asked, is broken, or cannot tell.
  const Result* answer(const Topic& topic, size_t target) const;
  std::vector<AnswerSpan> spans(const Topic& topic) const;
  /// The targets to ask next, which can be asked at the same time; none once all is known.
  std::vector<size_t> next_to_ask() const;
};

/// Asks some targets, and gives their cells in the same order.
using AskCells = std::function<std::vector<Cell>(const std::vector<CellSpec>&)>;

/// Asks every target, or with `bisect` only those that narrow down a change.
void ask_targets(History& history, const AskCells& ask);

}  // namespace kfeat
