#pragma once

#include <map>

#include "target/toolchain/toolchain.hpp"

namespace kfeat {

/// What some compiles depended on: every header that they read, and every place where a new file
/// would be found instead of one of those, or instead of none. Every list of includes has thousands
/// of those, and mostly the same, so they are bits in the order in which their finder met them.
struct HeaderDependencies {
  std::vector<bool> inputs;
  std::vector<bool> files;  ///< Those that were added in this run.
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
  /// Adds inputs whose state the cache has already taken.
  void add_inputs(HeaderDependencies& to, const Inputs& inputs);
  Inputs all_inputs(const HeaderDependencies& dependencies);

 private:
  /// A file that was read, and what follows from that alone.
  struct File {
    size_t number = 0;
    std::vector<size_t> inputs;  ///< Their numbers, in place of the bits in `own`.
    HeaderDependencies own;
  };

  const File& file_named(const std::string& path);
  size_t number_of(const std::string& input);
  Inputs places_of(const Strings& names, const fs::path& folder);
  Strings names_of(const std::string& file) const;
  void watch_place(Inputs& inputs, const std::string& folder, const std::string& name);

  std::vector<fs::path> search_dirs_;
  Cache& cache_;
  std::unordered_map<std::string, File> files_;
  std::map<std::string, size_t> input_numbers_;
  std::unordered_map<std::string, bool> is_folder_;
};

}  // namespace kfeat
