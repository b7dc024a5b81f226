#pragma once

#include <memory>

#include "base/ctext/header_index.hpp"
#include "base/ctext/header_summary.hpp"
#include "engine/query/query_cache.hpp"
#include "target/compile/precompiler.hpp"

namespace kfeat {

/// What the preprocessor made of one list of includes.
struct PreprocessedHeaders {
  std::optional<HeaderSummary> summary;
  std::optional<CompileError> error;  ///< Set in place of the summary if the preprocessor failed.
  Strings rdma_files;
  fs::path text;
  /// If the preprocessor started from a precompiled header, `text` is only what follows that.
  const Precompiled* base = nullptr;
};

/// Preprocesses lists of includes for the fast engine, and keeps what comes out.
class HeaderStore {
 public:
  /// The files that the preprocessor reads are reported to `cache`.
  HeaderStore(Compiler& compiler, QueryCache& cache) : compiler_(compiler), cache_(cache) {}

  /// Null until the includes have been preprocessed.
  const PreprocessedHeaders* find(const Strings& includes) const;
  /// Queues the preprocessing, from `base` unless that is null. With `index_too`, the index is
  /// built as soon as it has ended, while other jobs are still running.
  void preprocess(const Strings& includes, const Precompiled* base, bool index_too);
  /// Queues a run that lists the macros in force at the end, for those that were defined twice or
  /// undefined, where the first run's text does not show which definition holds.
  void settle_macros(const Strings& includes);
  /// The index of includes that have been preprocessed. An index is large, so there is only one at
  /// a time: the next call, or `drop_index`, ends it.
  const HeaderIndex& index_of(const Strings& includes);
  void drop_index() { index_.reset(); }
  /// How many lists it holds. Each takes about 1 MB of memory, and 3 MB on disk.
  size_t size() const { return headers_.size(); }
  /// Forgets all other lists, and removes their text.
  void keep_only(const std::set<Strings>& lists);
  /// The includes of the precompiled headers that its lists continue, which must outlive those.
  std::set<Strings> bases() const;
  size_t runs_finished() const { return runs_finished_; }

 private:
  const PreprocessedHeaders& summarize_base(const Precompiled& base);

  Compiler& compiler_;
  QueryCache& cache_;
  std::map<Strings, PreprocessedHeaders> headers_;
  std::map<const Precompiled*, PreprocessedHeaders> bases_;
  std::unique_ptr<HeaderIndex> index_;
  const PreprocessedHeaders* indexed_ = nullptr;
  size_t runs_finished_ = 0;
};

}  // namespace kfeat
