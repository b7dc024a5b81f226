#pragma once

#include "drift/change.hpp"
#include "engine/evaluate/engine.hpp"

// From a change of the headers to a probe for it. `diff --suggest` and `port` both come here.
namespace kfeat {

struct ProbeWish {
  /// The probe says yes where the name exists or, if its form changed, where it has the new form.
  Drift drift;
  /// For each target that declares the name: that header, and then those that lead to it.
  std::vector<Strings> header_chains;
  /// Lists of includes to try in turn, before the declaring header.
  std::vector<Strings> include_lists;
  /// The probe then also says yes if it does with one of these lists added, which a kernel may
  /// lack.
  std::vector<Strings> optional_includes;
  /// True if a function's type matters only in that the function must take a call.
  bool only_called = false;
  /// Whether a probe with these answers, one for each target, is what was wanted.
  std::function<bool(const Strings& answers)> is_good;
};

struct MadeProbe {
  enum class Home { nowhere, given_pack, built_in_pack };

  Probe probe;
  Probes helpers;   ///< The private probes that it needs.
  Strings answers;  ///< On each target.
  Home home = Home::nowhere;

  /// What a pack must say to have the probe. That is nothing if a given pack has it already.
  std::string tables(const std::string& doc) const;
};

/// A probe for each wish that one has been seen to satisfy. It is one of the `given` or the
/// built-in probes if that asks the same. A new one gets a name that is not `taken`.
std::vector<std::optional<MadeProbe>> make_probes(const std::vector<ProbeWish>& wishes,
                                                  const std::vector<Engine*>& engines,
                                                  const Probes& given, std::set<std::string> taken,
                                                  Console& console);

}  // namespace kfeat
