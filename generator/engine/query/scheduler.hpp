#pragma once

#include "engine/query/query.hpp"
#include "target/compile/compiler.hpp"

namespace kfeat {

/// Thrown when a result is not known yet. `settle` catches it, runs a round of compiles, and then
/// calls the interrupted code again from its start.
///
/// Code under `settle` may therefore run many times, and must be safe to repeat. It may ask for
/// results, remember what it has worked out, and give notices, which the console shows only once.
/// It must not start a process or add to a list that outlives it. Asking for all that it is sure to
/// need before the first `need` lets those queries share one round.
struct Pending {};

/// Gets the results of queries from one compiler, in rounds. Callers say what they want, a round of
/// compiles finds it out, and they ask again. Each of the two engines is one implementation.
class QueryScheduler {
 public:
  virtual ~QueryScheduler() = default;

  /// The result if it is known, which stays valid for the scheduler's life. If it is not, the query
  /// is put on the list for the next round, and this returns null.
  template <typename Kind>
  const typename Kind::Result* want(Kind query) {
    const QueryResult* result = request(std::move(query));
    return result == nullptr ? nullptr : &std::get<typename Kind::Result>(*result);
  }
  /// As `want`, but throws `Pending` for a result that is not known.
  template <typename Kind>
  const typename Kind::Result& need(Kind query) {
    if (const auto* result = want(std::move(query))) return *result;
    throw Pending();
  }

  /// A hint that queries with these includes will probably follow, which an idle core may prepare.
  virtual void expect(const Strings& /*includes*/) {}
  /// Queues the jobs for what is wanted. A query may take several rounds to get its result.
  virtual void start_round() = 0;
  /// A number that grows whenever a round brings any query nearer to its result.
  virtual size_t progress() const = 0;
  /// Puts the results in the cache. Call it only after success, so that no fault is ever cached.
  virtual void save() {}
  /// Keeps the results for these includes out of the cache, since they are at fault.
  virtual void never_cache(const Strings& /*includes*/) {}

 private:
  virtual const QueryResult* request(Query query) = 0;
};

/// Calls `step` until it no longer throws `Pending`, with a round of every scheduler in between.
/// `step` may add schedulers. Then their results go into the cache. Throws `broken` if a round
/// makes no progress.
void settle(const std::vector<QueryScheduler*>& schedulers, Runner& runner,
            const std::function<void()>& step);

}  // namespace kfeat
