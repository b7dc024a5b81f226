#pragma once

#include <map>

#include "engine/query/scheduler.hpp"

namespace kfeat {

/// The `kbuild` engine, which the fast one is tested against. It compiles every query alone, takes
/// no shortcut and has no cache.
class ReferenceScheduler : public QueryScheduler {
 public:
  explicit ReferenceScheduler(Compiler& compiler) : compiler_(compiler) {}

  void start_round() override;
  size_t progress() const override { return results_.size(); }

 private:
  using Key = std::pair<Strings, std::string>;

  struct HeaderQueries {
    std::vector<MacroQuery> macros;
    std::vector<RdmaFilesQuery> files;
    std::vector<DeclarationQuery> declarations;
  };

  const QueryResult* request(Query query) override;
  void add(const Query& query, QueryResult result);
  void look_for_header(const HeaderQuery& query);
  template <typename Kind>
  void compile_alone(const Kind& query);
  void read_headers(const Strings& includes, const HeaderQueries& queries);

  Compiler& compiler_;
  std::map<Strings, std::map<std::string, Query>> wanted_;
  std::map<Key, QueryResult> results_;
};

}  // namespace kfeat
