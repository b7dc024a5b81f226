#pragma once

#include <map>

#include "engine/query.hpp"
#include "target/toolchain.hpp"

namespace kfeat {

/// The facts known so far, and their copy in the cache: one entry for each list of includes, valid
/// while every header that was read is unchanged and none has appeared that would shadow one.
class FactStore {
 public:
  /// A null `cache` keeps the facts for this run only.
  FactStore(const Toolchain& toolchain, Cache* cache) : toolchain_(toolchain), cache_(cache) {}

  const Fact* find(const Query& query);
  const Fact& add(const Query& query, Fact fact);
  /// Notes files that a compile with these includes read.
  void add_files(const Strings& includes, const Strings& files);
  /// Notes headers that it looked for, in `folder` if there is one, and on the include path.
  void add_lookups(const Strings& includes, const Strings& names, const fs::path& folder);
  /// Call only when the run has succeeded, so that no fault is ever cached.
  void save();

 private:
  struct Scope {
    std::unordered_map<std::string, Fact> facts;
    Inputs inputs;
    std::set<std::string> new_files;
    bool changed = false;
  };

  Scope& scope(const Strings& includes);
  Strings key(const Strings& includes) const;
  const Inputs& inputs_of_file(const std::string& file);
  void watch_lookup(Inputs& inputs, const std::string& name, const fs::path& folder);

  const Toolchain& toolchain_;
  Cache* cache_;
  std::map<Strings, Scope> scopes_;
  std::map<std::string, Inputs> by_file_;
  std::map<std::string, bool> is_folder_;
};

/// The headers that C text looks for in ways that a list of the files read does not show:
/// `#include "..."` and `__has_include`.
Strings hidden_lookups(std::string_view text);

}  // namespace kfeat
