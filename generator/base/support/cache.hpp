#pragma once

#include <functional>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "base/support/console.hpp"
#include "base/support/files.hpp"

namespace kfeat {

/// The things outside kfeat that a cached value was computed from.
class Inputs {
 public:
  /// A file that was read.
  void content(const fs::path& path) {
    names.erase("p" + path.string());
    names.insert("c" + path.string());
  }
  /// A path of which only the existence mattered.
  void presence(const fs::path& path) { names.insert("p" + path.string()); }
  /// A path of which it mattered where its links lead.
  void location(const fs::path& path) { names.insert("l" + path.string()); }
  /// A file that was read if it exists.
  void optional_content(const fs::path& path) { is_file(path) ? content(path) : presence(path); }
  /// A file too large to read on every run: its size and times stand for it.
  void stamp(const fs::path& path) { names.insert("s" + path.string()); }
  /// Whichever executable PATH gives for the name.
  void program(const std::string& name) { names.insert("x" + name); }
  void variable(const std::string& name) { names.insert("e" + name); }

  std::set<std::string> names;
  bool complete = true;  ///< If false, there may be others, and so the value is not stored.
};

struct CacheEntry {
  Inputs inputs;
  std::string value;
};

/// Values on disk, each valid while its inputs are unchanged. Many processes may share one cache:
/// an entry is replaced whole and carries a checksum, and a damaged one is a miss. Each build of
/// kfeat has keys of its own. A cache that cannot be written costs a notice, never the run.
class Cache {
 public:
  /// An empty `folder` turns the cache off.
  Cache(const fs::path& folder, uintmax_t max_bytes, Console& console);
  Cache(const Cache&) = delete;
  Cache& operator=(const Cache&) = delete;
  /// Drops the least recently used entries, down to the size limit.
  ~Cache();

  bool enabled() const { return !folder_.empty(); }
  fs::path root() const { return folder_.parent_path(); }
  /// Starts the run anew, after kfeat itself has written files that will be inputs.
  void reopen();
  std::optional<CacheEntry> load(const Strings& key);
  /// Does nothing if an input has changed since this cache was opened. `in_batch` says that no
  /// command has run since the last call, so the inputs that it examined need no second look.
  void store(const Strings& key, const CacheEntry& entry, bool in_batch = false);
  /// The texts stored under `key`; or else those that `make` gives, which are then stored.
  Strings remember(const Strings& key, const std::function<Strings(Inputs&)>& make);
  /// A digest of the inputs' present state. Each input is examined once in this cache's life.
  std::string fingerprint(const Inputs& inputs);

 private:
  fs::path path_of(const Strings& key);
  bool changed_during_run(const std::string& input) const;

  fs::path folder_;
  uintmax_t max_bytes_;
  Console& console_;
  timespec opened_{};
  bool grown_ = false;
  std::unordered_map<std::string, std::string> states_;
  std::unordered_set<std::string> unchanged_;
};

}  // namespace kfeat
