#pragma once

#include "target/toolchain/toolchain.hpp"

namespace kfeat {

/// What some compiles depended on: every header that they read, and every place where a new file
/// would be found instead of one of those, or instead of none.
struct HeaderDependencies {
  Inputs inputs;
  std::set<std::string> files;  ///< Those that were added in this run.
  /// The folders of the files that have `#include MACRO`, which may look beside them.
  std::set<std::string> computing_folders;
  /// Whether a header may silence the warning about undeclared functions, by a pragma.
  bool may_silence_calls = false;
  /// Whether a header may have `#pragma GCC poison`, which the preprocessor does not pass on.
  bool may_poison_names = false;
  bool unknown = false;  ///< True if the dependencies cannot be known, so nothing may be cached.
};

/// Works out `HeaderDependencies`. It takes each input's state at once, so that the cache can tell
/// if it changes before the run ends.
class DependencyFinder {
 public:
  DependencyFinder(const Toolchain& toolchain, Cache& cache)
      : search_dirs_(toolchain.search_dirs()), cache_(cache) {}

  /// Adds files that were read.
  void add_files(HeaderDependencies& to, const Strings& files);
  /// Adds headers that were looked for, in `folder` if there is one, and along the include path.
  void add_lookups(HeaderDependencies& to, const Strings& names, const fs::path& folder);
  /// Adds the lookups in C text that a list of the files read does not show.
  void add_text(HeaderDependencies& to, std::string_view text, const fs::path& folder);
  Inputs all_inputs(const HeaderDependencies& dependencies);

 private:
  Strings names_of(const std::string& file) const;
  void watch_place(Inputs& inputs, const std::string& folder, const std::string& name);

  std::vector<fs::path> search_dirs_;
  Cache& cache_;
  std::unordered_map<std::string, HeaderDependencies> by_file_;
  std::unordered_map<std::string, bool> is_folder_;
};

}  // namespace kfeat
