#pragma once

#include <map>

#include "target/compile/compiler.hpp"

namespace kfeat {

/// A precompiled header of the includes with which several jobs begin.
struct Precompiled {
  fs::path path;
  Strings includes;
  Strings dependencies;
  fs::path text;  ///< The same includes, preprocessed with -dD.
  bool debug_info = false;
};

/// A job that is waiting to learn which precompiled header it can start from.
struct HeaderUser {
  Strings includes;   ///< Those of its first includes that a header may stand for.
  double parses = 1;  ///< How many parses of them it stands for; preprocessing counts less.
  bool debug_info =
      false;  ///< It compiles with -g, which gcc allows only on a header made with -g.
  std::function<void(const Precompiled*)> start;
};

/// Which prefixes of the users' includes to precompile, by what each would save. `built` are those
/// that exist, and `room` is how many more there may be.
std::vector<Strings> plan_headers(const std::vector<HeaderUser>& users,
                                  const std::set<Strings>& built, size_t room);

/// Builds the precompiled headers that pay for themselves, and keeps them while they have users.
class Precompiler {
 public:
  /// The most headers that it has at a time. A kernel's take 20 to 60 MB each.
  static constexpr size_t kMostHeaders = 12;

  /// No header may use any of the `unused_names`; see `CompileJob::unused_names`.
  explicit Precompiler(Compiler& compiler, Strings unused_names = {})
      : compiler_(compiler), unused_names_(std::move(unused_names)) {}

  /// Starts each user: at once, or when the header that it waits for has been built or has failed.
  void prepare(std::vector<HeaderUser> users);
  /// Removes each header with which none of these lists of includes begins. Call it only while no
  /// job is waiting or running.
  void keep_only_for(const std::set<Strings>& lists);
  const Strings& unused_names() const { return unused_names_; }

 private:
  const Precompiled* find(const HeaderUser& user) const;
  void build(const Strings& includes, const std::vector<HeaderUser>& users);

  Compiler& compiler_;
  Strings unused_names_;
  std::map<Strings, Precompiled> built_;
  std::set<Strings> tried_;  ///< Those that have been built, and those that could not be.
};

}  // namespace kfeat
