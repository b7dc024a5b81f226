#pragma once

#include "engine/query/file_compiler.hpp"
#include "engine/query/header_store.hpp"
#include "engine/query/scheduler.hpp"

namespace kfeat {

/// The fast engine. Queries with the same includes share a file, files share precompiled
/// headers, a name that the headers lack needs no compile, and results are cached. ARCHITECTURE.md
/// says why none of that changes a result.
class SharingScheduler : public QueryScheduler {
 public:
  explicit SharingScheduler(Compiler& compiler);

  void expect(const Strings& includes) override;
  void start_round() override;
  size_t progress() const override;
  void save() override { cache_.save(); }
  void never_cache(const Strings& includes) override { cache_.never_cache(includes); }

 private:
  /// The queries that wait for the next round and have the same includes.
  struct Group {
    std::set<std::string> keys;
    std::vector<CheckQuery> checks;
    std::vector<ExpansionQuery> expansions;
    std::vector<DeclarationQuery> declarations;
    std::vector<ProgramQuery> programs;
    std::vector<LinkQuery> links;
    /// Some query reads the preprocessed headers, or may need no compile once they are known.
    bool needs_summary = false;
    bool needs_macros = false;
    bool needs_dwarf = false;
    bool needs_silenced_calls = false;
  };

  const QueryResult* request(Query query) override;
  const QueryResult* answer_without_compiling(const Query& query);
  size_t make_room(const std::map<Strings, Group>& wanted);
  void plan_checks(const Strings& includes, Group& group, size_t cores);
  void start_lone_jobs(const Strings& includes, const Group& group);
  void quote_declarations(const std::vector<DeclarationQuery>& queries);
  void add_likely_callees(Group& group, const HeaderIndex& index);
  void preprocess(const Strings& includes, bool needs_dwarf, bool index_too);

  Compiler& compiler_;
  QueryCache cache_;
  HeaderStore headers_;
  FileCompiler files_;
  std::map<Strings, Group> wanted_;
  std::set<Strings> expected_;
  /// Whether each header is there. That is cheap to find out, so it is never cached.
  std::map<std::string, QueryResult> header_results_;
};

}  // namespace kfeat
