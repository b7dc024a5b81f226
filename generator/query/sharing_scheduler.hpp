#pragma once

#include "compile/precompiler.hpp"
#include "query/header_store.hpp"
#include "query/scheduler.hpp"

namespace kfeat {

/// The fast engine. Checks with the same includes share a file, programs share a precompiled
/// header, a name that the headers lack needs no compile, and results are cached. ARCHITECTURE.md
/// says why none of that changes a result.
class SharingScheduler : public QueryScheduler {
 public:
  explicit SharingScheduler(Compiler& compiler);

  void expect(const Strings& includes) override;
  void start_round() override;
  size_t progress() const override;
  void save() override { cache_.save(); }

 private:
  /// The queries that wait for the next round and have the same includes.
  struct Group {
    std::set<std::string> keys;
    std::vector<CheckQuery> checks;
    std::vector<ExpansionQuery> expansions;
    std::vector<DeclarationQuery> declarations;
    std::vector<ProgramQuery> programs;
    std::vector<LinkQuery> links;
    bool needs_summary =
        false;  ///< Some query reads the preprocessed headers, or is spared by them.
    bool needs_macros = false;
    bool needs_silenced_calls = false;
  };

  const QueryResult* request(Query query) override;
  const QueryResult* answer_without_compiling(const Query& query);
  void plan_group(const Strings& includes, Group& group, size_t cores);
  void add_likely_callees(Group& group, const HeaderIndex& index);
  template <typename Kind>
  void start_files(const std::vector<Kind>& queries, size_t cores, const HeaderIndex* index);
  template <typename Kind>
  void start_file(const std::vector<Kind>& queries, const Precompiled* header);
  template <typename Kind>
  void finish_file(const std::vector<Kind>& queries, const Compiled& compiled,
                   const Precompiled* header);
  size_t limit_of(const Query& query) const;

  Compiler& compiler_;
  QueryCache cache_;
  HeaderStore headers_;
  Precompiler precompiler_;
  std::map<Strings, Group> wanted_;
  std::set<Strings> expected_;
  /// Whether each header is there. That is cheap to find out, so it is never cached.
  std::map<std::string, QueryResult> header_results_;
  /// For a query whose shared file gave it no result, the most queries that its next may hold.
  std::map<std::pair<Strings, std::string>, size_t> limits_;
  size_t limits_lowered_ = 0;
};

}  // namespace kfeat
