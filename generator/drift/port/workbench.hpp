#pragma once

#include "drift/port/version_tests.hpp"
#include "drift/source/real_build.hpp"

// Tries the driver on a target with some of its version tests turned round.
namespace kfeat {

/// Positions in `VersionTests::all`.
using TestSet = std::set<size_t>;

struct TrialError : BuildError {
  std::string unit;    ///< The object whose compile gave it.
  std::string header;  ///< The missing header, if that is the error.
  std::string symbol;  ///< The kernel's symbol that would not link, if that is the error.
};

struct Trial {
  std::vector<TrialError> errors;
  TestSet reached;  ///< The tests that the preprocessor came to.

  /// The number of places that do not compile, and then of symbols that do not link. The first
  /// counts for more, since a file shows its link errors only once it compiles.
  using Score = std::pair<size_t, size_t>;
  Score failures() const;
  /// The errors whose message the other trial does not have at that place.
  std::vector<TrialError> errors_beyond(const Trial& other) const;
};

/// The digest of each C file's preprocessed tokens, by its object's name. Line numbers, file names
/// and kfeat_config.h do not count.
Variables preprocessed_digests(const ModuleBuild& build, Context& context);

/// One target's copy of the driver, as its first real build has left it, with each version test
/// made into a switch. A trial compiles the C files with Kbuild's own commands, and only those that
/// the switches can affect.
class Workbench {
 public:
  Workbench(const RealBuild& first, Engine& its_engine, const VersionTests& tests, const Uses& uses,
            Context& context);

  /// Queues what `trial` would compile, so that several trials can run at once.
  void prepare(const TestSet& turned, const Strings& units = {});
  /// With `units`, only those C files are compiled, and nothing is linked.
  Trial trial(const TestSet& turned, const Strings& units = {});
  /// The units' commands, with these tests turned round.
  ModuleBuild build_with(const TestSet& turned) const;
  /// Whether the preprocessed code is then still that of the unchanged driver.
  bool keeps_code(const TestSet& turned) const;

  /// Whether the test takes the branch for newer kernels, with these tests turned round.
  bool is_newer(size_t test, const TestSet& turned) const;
  /// `turned`, changed so that all of `tests` take the branch for newer, or for older, kernels.
  TestSet with_side(TestSet turned, const TestSet& tests, bool newer) const;

  Engine& engine;
  const bool built_before;
  const TestValues values;
  Variables first_digests;  ///< Of the unchanged driver, if it built.
  TestSet choice;           ///< The tests that must be turned round here, as far as is known.
  TestSet must_stay;        ///< See `tests_that_must_stay`.
  bool links = true;        ///< False if trials leave out the errors of linking.
  size_t compiles = 0;
  /// Whether the symbol is known to be some kernel's, and so not the driver's own.
  std::function<bool(const std::string&)> is_kernel_symbol;

 private:
  struct Outcome {
    TestSet turned;
    Trial trial;
    bool done = false;
    bool has_object = false;
    Strings defined;
    Strings undefined;
  };

  const Outcome* outcome_for(const std::string& unit, const TestSet& turned) const;
  void compile(const std::string& unit, Outcome& outcome, int tries);
  bool stand_in_for(const Strings& headers) const;
  void read_errors(const std::string& unit, const Finished& run, Trial& trial) const;
  void add_link_errors(const TestSet& turned, Trial& trial) const;

  const ModuleBuild& build_;
  const VersionTests& tests_;
  const Uses& uses_;
  Context& context_;
  const fs::path stand_ins_;
  std::map<std::string, std::list<Outcome>> outcomes_;
};

using Workbenches = std::list<Workbench>;

}  // namespace kfeat
