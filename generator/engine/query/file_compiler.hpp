#pragma once

#include <list>

#include "engine/query/header_store.hpp"
#include "target/compile/precompiler.hpp"

namespace kfeat {

/// The part of the fast engine that puts queries into files, compiles those, and records what each
/// compile proved. A query that got no result is simply asked for again in the next round.
class FileCompiler {
 public:
  FileCompiler(Compiler& compiler, QueryCache& cache, const HeaderStore& headers)
      : compiler_(compiler), cache_(cache), headers_(headers), precompiler_(compiler) {}

  /// Each adds files for queries with the same includes, to be compiled on so many cores. With an
  /// `index`, the checks that look like failing may get a file of their own.
  void add(const std::vector<CheckQuery>& checks, size_t cores, const HeaderIndex* index);
  void add(const std::vector<ExpansionQuery>& expansions);
  void add(const std::vector<ProgramQuery>& programs, size_t cores);
  /// Adds another job that can start from a precompiled header.
  void add(HeaderUser user) { users_.push_back(std::move(user)); }
  /// Queues all that was added, behind the precompiled headers that are worth building for it.
  void start();
  /// Removes the precompiled headers that none of these lists of includes can start from.
  void keep_only_for(const std::set<Strings>& lists);
  /// How often a compile gave no result, but showed that its queries must be split or keep their
  /// `#define` lines. The scheduler counts that as progress.
  size_t replans() const { return replans_; }

 private:
  void start_checks(const std::vector<CheckQuery>& checks, const Precompiled* header);

  template <typename Kind>
  void start_file(const std::vector<Kind>& queries, const Precompiled* header,
                  const Strings& unused_names, const std::function<void()>& then = nullptr);
  template <typename Kind>
  void finish_file(const std::vector<Kind>& queries, const Compiled& compiled,
                   const Precompiled* header);
  template <typename Kind, typename Control>
  void record_after(const Control& control, const std::vector<Kind>& queries,
                    const std::vector<typename Kind::Result>& results, const Precompiled* header);
  template <typename Kind>
  void limit_files(const std::vector<Kind>& queries, size_t limit);
  size_t limit_of(const Query& query) const;
  bool can_drop_defines(const ProgramQuery& program) const;
  bool learn_used_names(const Diagnostics& said, const Strings& unused_names);
  void start_without_defines();

  Compiler& compiler_;
  QueryCache& cache_;
  const HeaderStore& headers_;

  Precompiler precompiler_;
  std::vector<HeaderUser> users_;
  /// For a query whose shared file gave it no result, the most queries that its next may hold.
  std::map<std::pair<Strings, std::string>, size_t> limits_;
  size_t replans_ = 0;

  // Programs that begin with #define lines are compiled without them, where nothing uses those
  // macros.
  std::vector<std::vector<ProgramQuery>> files_without_defines_;
  std::list<Precompiler> poisoned_precompilers_;
  std::set<std::string> used_names_;  ///< The macros that a header or a snippet turned out to use.
};

}  // namespace kfeat
