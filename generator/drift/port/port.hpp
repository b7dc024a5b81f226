#pragma once

#include "drift/port/replacements.hpp"

// `kfeat port`: replaces a driver's version tests with probes, and proves the result.
namespace kfeat {

struct PortTarget {
  std::string name;
  Target& target;
};

struct PortRequest {
  SourceOptions source;
  std::vector<PortTarget> targets;
  Probes given;  ///< The probes that the driver has already.
  std::string prefix;
};

/// An error that the patched driver still has.
struct LeftError {
  BuildError error;
  std::string missing;  ///< The name that it lacks, if that is the error.
  std::optional<Successor> successor;
  std::string advice;
};

struct PortOutcome {
  std::string name;
  TargetInfo target;
  size_t errors_before = 0;       ///< 0 exactly if it built.
  std::vector<LeftError> errors;  ///< None exactly if it builds.
};

struct PortedTest {
  std::string place;
  std::string condition;

  std::string new_condition;  ///< Empty if it is left alone.
  Strings probes;
  WhyLeft why_left = WhyLeft::same_branch;
  Strings wrong_on;  ///< The targets on which it chose the wrong branch.
  /// If both its branches compile: the probes that other tests of its version have got.
  Strings probes_of_version;
};

struct PortResult {
  std::vector<PortOutcome> targets;
  std::vector<PortedTest> tests;
  std::vector<MadeProbe> probes;
  std::string pack;  ///< The tables for the probes that no given pack has.
  std::string patch;
  size_t builds = 0;    ///< Runs of make.
  size_t compiles = 0;  ///< Trials of single C files.
};

/// Never writes to the driver's folder. Throws `broken` if the proof shows that the patch would
/// harm a target.
PortResult port_driver(const PortRequest& request, Context& context);

}  // namespace kfeat
