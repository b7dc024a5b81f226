#pragma once

#include "engine/batching.hpp"
#include "engine/fact_store.hpp"
#include "engine/precompiler.hpp"

namespace kfeat {

/// Thrown by `Facts::need`: the caller is to be run again after the next round.
struct Pending {};

/// Answers queries in rounds. Callers say what they need, `run_round` has the compiler find it
/// out, and they ask again.
///
/// With `share`, this is the fast engine: checks with the same includes share a file, a name that
/// the headers lack needs no compile, and facts are cached. Without, every query is compiled alone.
class Facts {
 public:
  Facts(Compiler& compiler, bool share, Workshop& shop);

  /// The fact if it is known. If not, it is put on the list for the next round.
  const Fact* want(const Query& query);
  /// As `want`, but throws `Pending` for one that is not known.
  const Fact& need(const Query& query);
  /// Says that these includes will probably be surveyed soon, which an idle core may do now.
  void expect(const Strings& includes);
  /// Runs the compiler on what is wanted. Some of it may stay unknown until a later round.
  void run_round();
  /// Only queues that round's jobs, so that they run beside those of other toolchains.
  void plan_round();
  void save() { store_.save(); }
  Compiler& compiler() { return compiler_; }

 private:
  struct SurveyState {
    std::optional<Survey> survey;
    std::optional<Fact> failure;
    fs::path text;
    bool running = false;
  };

  const Survey* survey_of(const Strings& includes) const;
  std::optional<Fact> known_without_compiling(const Query& query);
  void plan_scope(const Strings& includes, const std::vector<Query>& queries, size_t cores);
  std::unique_ptr<Preprocessed> take_index(const Strings& includes);
  void add_likely_callees(std::vector<Query>& checks, const std::vector<Query>& expansions,
                          const Preprocessed& unit);
  void start_survey(const Strings& includes, bool index_now);
  void start_header_lookup(const Query& query);
  void start_batch(const Batch& batch, bool allow_precompiled);
  void finish_batch(const Batch& batch, const Compiled& compiled, const Precompiled* header);

  Compiler& compiler_;
  bool share_;
  Workshop& shop_;
  FactStore store_;
  Precompiler precompiler_;
  Batcher batcher_;
  std::map<Strings, std::map<std::string, Query>> wanted_;
  std::map<std::string, Fact> headers_;  ///< looked up afresh on every run, so never stored
  std::set<Strings> expected_;
  std::map<Strings, SurveyState> surveys_;
  /// The index of one survey, made for the next round while other jobs were still running.
  std::unique_ptr<Preprocessed> next_index_;
  Strings next_indexed_;
};

}  // namespace kfeat
