#pragma once

#include <map>

#include "engine/query/query.hpp"
#include "target/compile/header_dependencies.hpp"
#include "target/compile/precompiler.hpp"

namespace kfeat {

/// The results known so far, and their copy on disk. There is one cache entry for each list of
/// includes, which is valid while no header that its compiles depended on has changed.
class QueryCache {
 public:
  QueryCache(const Toolchain& toolchain, Cache& cache)
      : toolchain_(toolchain), cache_(cache), finder_(toolchain, cache) {}

  const QueryResult* find(const Query& query);
  const QueryResult& add(const Query& query, QueryResult result);
  /// Keeps a result for this run only, because what it depends on is not tracked.
  const QueryResult& add_for_this_run(const Query& query, QueryResult result);
  size_t added() const { return added_; }

  /// Notes what a compile with these includes read and looked for. `header` is the precompiled
  /// header that it started from, if any. If one program was compiled, its own text counts too.
  void add_compile(const Strings& includes, const Compiled& compiled, const Precompiled* header,
                   const ProgramQuery* program = nullptr);
  void add_inputs(const Strings& includes, const Inputs& inputs);
  void never_cache(const Strings& includes) { entry_for(includes).dependencies.unknown = true; }
  /// False if the files that this run saw these includes read have no pragma that could silence the
  /// warning about an undeclared function.
  bool may_silence_calls(const Strings& includes);
  /// Whether one of those files may have `#pragma GCC poison`.
  bool may_poison_names(const Strings& includes);
  void save();

 private:
  struct Entry {
    std::unordered_map<std::string, QueryResult> results;
    std::set<std::string> unsaved;  ///< The keys of the results that are for this run only.
    HeaderDependencies dependencies;
    bool changed = false;
    /// Whether any compile, of this run or a cached one, has listed the files that it read.
    bool files_known = false;
  };

  Entry& entry_for(const Strings& includes);
  Strings cache_key(const Strings& includes) const;

  const Toolchain& toolchain_;
  Cache& cache_;
  DependencyFinder finder_;
  std::map<Strings, Entry> entries_;
  size_t added_ = 0;
};

}  // namespace kfeat
