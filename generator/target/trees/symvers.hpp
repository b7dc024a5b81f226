#pragma once

#include <cstdint>
#include <map>
#include <set>

#include "base/support/files.hpp"
#include "base/support/line_index.hpp"
#include "target/trees/kernel.hpp"

namespace kfeat {

/// One line of a Module.symvers.
struct Export {
  std::string_view module;  ///< "vmlinux", or a module's path without .ko
  std::string_view name_space;
  uint32_t crc = 0;  ///< 0 is unknown: the kernel has no MODVERSIONS
  bool gpl_only = false;
};

/// A Module.symvers, in any of its column orders.
class Symvers {
 public:
  /// Throws `broken` for a malformed line; `file` is for that message.
  Symvers(std::string text, const std::string& file);
  Symvers(const Symvers&) = delete;
  Symvers& operator=(const Symvers&) = delete;

  /// Null if the symbol is not listed. If it is listed twice, the later line counts.
  const Export* find(std::string_view symbol) const;
  /// Whether it lists a symbol of the kernel image, and whether it lists one of a module.
  bool lists_vmlinux() const { return lists_vmlinux_; }
  bool lists_modules() const { return lists_modules_; }
  /// The names by which the kernel knows the modules that export these symbols.
  std::set<std::string> module_names() const;
  Strings symbols() const { return lines_.keys(); }

 private:
  bool lists_vmlinux_ = false;
  bool lists_modules_ = false;
  LineIndex lines_;
  mutable std::map<std::string_view, Export> found_;
};

/// Pairs of `OPTION:symbol`, in the order in which Kbuild links them. Every kernel that builds the
/// option as a module exports the symbol.
constexpr const char* kLandmarkExports =
    "JBD2:jbd2_journal_stop SCSI:scsi_add_host_with_dma USB:usb_submit_urb "
    "BLK_DEV_DM:dm_register_target INFINIBAND:ib_register_client SND:snd_card_register "
    "NF_CONNTRACK:nf_conntrack_alloc CFG80211:wiphy_register SUNRPC:rpc_create "
    "VSOCKETS:vsock_add_pending IRQ_BYPASS_MANAGER:irq_bypass_register_producer";

/// What shows that a kernel's Module.symvers is not whole, as in "lists no symbol of vmlinux";
/// empty if nothing does.
std::string why_incomplete(const Symvers& symvers, const Kernel& kernel);

}  // namespace kfeat
