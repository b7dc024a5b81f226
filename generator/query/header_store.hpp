#pragma once

#include <memory>

#include "compile/compiler.hpp"
#include "ctext/header_index.hpp"
#include "ctext/header_summary.hpp"
#include "query/query_cache.hpp"

namespace kfeat {

/// What the preprocessor made of one list of includes.
struct PreprocessedHeaders {
  std::optional<HeaderSummary> summary;
  std::optional<CompileError> error;  ///< Set in place of the summary if the preprocessor failed.
  Strings rdma_files;
  fs::path text;
};

/// Preprocesses lists of includes for the fast engine, and keeps what comes out.
class HeaderStore {
 public:
  /// The files that the preprocessor reads are reported to `cache`.
  HeaderStore(Compiler& compiler, QueryCache& cache) : compiler_(compiler), cache_(cache) {}

  /// Null until the includes have been preprocessed.
  const PreprocessedHeaders* find(const Strings& includes) const;
  /// Queues the preprocessing. With `index_too`, the index is built as soon as it has ended, while
  /// other jobs are still running.
  void preprocess(const Strings& includes, bool index_too);
  /// Queues a second run, which settles the macros that the first left in doubt.
  void settle_macros(const Strings& includes);
  /// The index of includes that have been preprocessed. It is large, so the store does not keep it.
  std::unique_ptr<HeaderIndex> take_index(const Strings& includes);
  /// Drops an index that was built ahead and has not been taken.
  void drop_index() { ready_index_.reset(); }
  size_t runs_finished() const { return runs_finished_; }

 private:
  Compiler& compiler_;
  QueryCache& cache_;
  std::map<Strings, PreprocessedHeaders> headers_;
  std::set<Strings> started_;
  std::unique_ptr<HeaderIndex> ready_index_;
  Strings ready_includes_;
  size_t runs_finished_ = 0;
};

}  // namespace kfeat
