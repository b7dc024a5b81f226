#pragma once

#include "verify/providers.hpp"
#include "verify/verification.hpp"

namespace kfeat {

/// What the licences of a module and of those that it uses come to.
struct Taint {
  /// True if the kernel will count the module as proprietary, by its own licence or by another's.
  bool proprietary = false;
  /// The weak imports that the kernel leaves null, rather than mix the two kinds of symbol.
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
