#pragma once

#include "verify/providers.hpp"
#include "verify/verification.hpp"

namespace kfeat {

/// How the kernel treats a module, given its licence and those of the modules that it uses.
struct Taint {
  /// True if the kernel will count the module as proprietary, by its own licence or by another's.
  bool proprietary = false;
  /// The weak imports that the kernel leaves null, so that the module does not use both GPL-only
  /// symbols and a proprietary module's.
  std::set<std::string> unresolved;
  Verification findings;
};

/// Follows the rule that no module may use both GPL-only symbols and a proprietary module's.
class Taints {
 public:
  Taints(const Loader& loader, Providers& providers) : loader_(loader), providers_(providers) {}

  const Taint& of(const ModuleFile& module);

 private:
  bool passes_on_taint(const Provider& provider);

  const Loader& loader_;
  Providers& providers_;
  std::map<const ModuleFile*, Taint> done_;
};

}  // namespace kfeat
