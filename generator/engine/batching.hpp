#pragma once

#include "engine/preprocessed.hpp"
#include "engine/survey.hpp"

namespace kfeat {

using Batch = std::vector<Query>;

/// What is known of some includes when their queries are put into files. Either may be null.
struct Knowledge {
  const Survey* survey = nullptr;
  const Preprocessed* index = nullptr;
};

/// Decides which queries share a file.
class Batcher {
 public:
  /// Without `share`, each query is alone.
  explicit Batcher(bool share) : share_(share) {}

  /// Files for queries of one kind with the same includes, to be compiled on `cores` cores.
  std::vector<Batch> divide(std::vector<Query> queries, size_t cores, Knowledge known) const;
  /// From now on the query's file holds at most `size`, since one that it shared could not be read.
  void limit(const Query& query, size_t size) { limits_[{query.includes, query.key()}] = size; }
  bool is_limited(const Query& query) const {
    return limits_.contains({query.includes, query.key()});
  }

 private:
  std::vector<Batch> fill(std::vector<Query> queries, size_t cores, const Survey* survey) const;

  bool share_;
  std::map<std::pair<Strings, std::string>, size_t> limits_;
};

}  // namespace kfeat
