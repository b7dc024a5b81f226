#pragma once

#include <map>

#include "compile/compiler.hpp"

namespace kfeat {

struct Precompiled {
  fs::path path;
  size_t includes = 0;  ///< How many of a query's first includes it stands for.
  Strings dependencies;
};

/// Precompiles the first includes that many free-form probes share, so that each can still be
/// compiled alone at a fraction of the price.
class Precompiler {
 public:
  explicit Precompiler(Compiler& compiler) : compiler_(compiler) {}

  /// Submits the headers that pay for themselves among programs with these includes. `when_ready`
  /// is called with each program's position, at once or when its header has been built or has
  /// failed.
  void prepare(const std::vector<Strings>& programs, const std::function<void(size_t)>& when_ready);
  /// The longest header that has been built for the start of these includes, or null.
  const Precompiled* find(const Strings& includes) const;

 private:
  bool usable() const;
  void build(const Strings& includes, const std::function<void()>& release);

  Compiler& compiler_;
  std::map<Strings, Precompiled> built_;
};

}  // namespace kfeat
