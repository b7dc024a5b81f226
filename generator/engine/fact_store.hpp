#pragma once

#include <map>

#include "engine/lookups.hpp"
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
  void add_lookups(const Strings& includes, const Lookups& lookups, const fs::path& folder);
  /// Keeps the facts of these includes out of the cache: what they depend on cannot be known.
  void distrust(const Strings& includes) { scope(includes).distrusted = true; }
  /// Call only when the run has succeeded, so that no fault is ever cached.
  void save();

 private:
  struct Scope {
    std::unordered_map<std::string, Fact> facts;
    Inputs inputs;
    std::set<std::string> new_files;
    std::set<std::string> computing_folders;  ///< those with a file that has `#include MACRO`
    bool changed = false;
    bool distrusted = false;
  };

  Scope& scope(const Strings& includes);
  Strings key(const Strings& includes) const;
  void add_inputs(Scope& owner, Inputs inputs);
  Strings names_of(const std::string& file) const;
  void watch_lookup(Inputs& inputs, const std::string& name, const fs::path& folder);
  void watch_place(Inputs& inputs, const std::string& folder, const std::string& name);

  const Toolchain& toolchain_;
  Cache* cache_;
  std::map<Strings, Scope> scopes_;
  std::unordered_map<std::string, Lookups> lookups_by_file_;
  std::unordered_map<std::string, bool> is_folder_;
};

}  // namespace kfeat
