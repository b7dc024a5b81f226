#pragma once

#include <map>

#include "engine/compiler.hpp"

namespace kfeat {

struct Precompiled {
  fs::path path;
  size_t includes = 0;  ///< how many of a query's first includes it stands for
  Strings dependencies;
};

/// Precompiles the first includes that many free-form probes share, so that each can still be
/// compiled alone at a fraction of the price.
class Precompiler {
 public:
  explicit Precompiler(Compiler& compiler) : compiler_(compiler) {}

  /// Submits the headers that pay for themselves among these programs. `when_ready` is called for
  /// each program, at once or when its header has been built or has failed.
  void prepare(const std::vector<Query>& programs,
               const std::function<void(const Query&)>& when_ready);
  /// The longest header that has been built for the start of these includes, or null.
  const Precompiled* find(const Strings& includes) const;

 private:
  bool usable() const;
  void build(const Strings& includes, const std::function<void()>& release);

  Compiler& compiler_;
  std::map<Strings, Precompiled> built_;
};

}  // namespace kfeat
