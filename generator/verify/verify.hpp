#pragma once

#include "verify/taint.hpp"

namespace kfeat {

/// Applies the module loader's rules to built modules, against one target.
class Verifier {
 public:
  Verifier(const Loader& loader, Providers& providers)
      : loader_(loader),
        kernel_(loader.kernel),
        providers_(providers),
        taints_(loader, providers) {}

  const Verification& verify(const ModuleFile& module);

 private:
  void check_identity(const ModuleFile& module, Verification& found) const;
  void check_import(const ModuleFile& module, const std::string& symbol, bool weak,
                    Verification& found);
  void check_crc(const ModuleFile& module, const std::string& symbol, const Provider& provider,
                 Verification& found);
  void check_namespace(const ModuleFile& module, const std::string& symbol,
                       const Provider& provider, Verification& found) const;
  std::string crc_fix(const ModuleFile& module, const std::string& symbol, uint32_t crc,
                      const Provider& provider);

  const Loader& loader_;
  const Kernel& kernel_;
  Providers& providers_;
  Taints taints_;
  std::map<const ModuleFile*, Verification> done_;
};

}  // namespace kfeat
