#pragma once

#include <map>
#include <memory>

#include "base/binary/modules_root.hpp"

struct kmod_ctx;

namespace kfeat {

/// What libkmod reads from a module file.
struct KmodInfo {
  std::multimap<std::string, std::string> modinfo;
  std::map<std::string, uint32_t> exports;  ///< each with its CRC, or 0
};

/// `path` must be uncompressed. Gives nothing if libkmod finds no modinfo there.
std::optional<KmodInfo> read_with_kmod(const fs::path& path);

/// The modules installed for one kernel, as depmod has indexed them.
class ModuleIndex {
 public:
  /// `root` is a file system's root, its lib/modules, or the release's folder there. Throws
  /// `broken` if depmod's indexes are missing, which libkmod would take for "no such module".
  ModuleIndex(const fs::path& root, const std::string& release);

  const fs::path& folder() const { return folder_; }
  /// The modules that modprobe would load for an alias, such as `symbol:rdma_listen`: each name
  /// with its file, which a built-in one lacks. Links are already followed, inside the root.
  std::vector<std::pair<std::string, fs::path>> lookup(const std::string& alias) const;

 private:
  ModulesRoot root_;
  fs::path folder_;
  std::shared_ptr<kmod_ctx> context_;
};

}  // namespace kfeat
