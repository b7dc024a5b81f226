#pragma once

#include "module/providers.hpp"

namespace kfeat {

struct Problem {
  std::string
      kind;  ///< arch, vermagic, signature, crc, unknown, gpl, namespace, duplicate, dependency
  std::string symbol;
  std::string message;
  std::string fix;
  std::optional<uint32_t> module_crc;
  std::optional<uint32_t> target_crc;
};

struct Verification {
  std::vector<Problem> problems;  ///< any of them stops the module from loading
  Strings doubts;                 ///< what could stop it and cannot be told
  Strings notes;                  ///< what the kernel will put up with
  std::map<std::string, std::string>
      needs;  ///< the modules that it needs, each with its file if known
};

/// Applies the module loader's rules to built modules, against one target.
class Verifier {
 public:
  Verifier(Target& target, Providers& providers, std::string vermagic)
      : kernel_(target.kernel()), providers_(providers), vermagic_(std::move(vermagic)) {}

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

  const Kernel& kernel_;
  Providers& providers_;
  std::string vermagic_;
  std::map<const ModuleFile*, Verification> done_;
};

}  // namespace kfeat
