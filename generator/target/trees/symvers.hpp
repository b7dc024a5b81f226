#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>

#include "base/support/files.hpp"
#include "base/support/line_index.hpp"
#include "target/trees/kernel.hpp"

namespace kfeat {

struct Export {
  std::string_view module;  ///< "vmlinux", or a module's path without .ko
  std::string_view name_space;
  uint32_t crc = 0;  ///< 0 is unknown: the kernel has no MODVERSIONS
  bool gpl_only = false;

  /// Whether only the modules that the namespace lists may use it.
  bool reserved() const { return name_space.starts_with("module:"); }
};

/// A Module.symvers, in any of its column orders.
class Symvers {
 public:
  /// Throws `broken` for a malformed line; `file` is for that message.
  Symvers(std::string text, const std::string& file);
  Symvers(const Symvers&) = delete;
  Symvers& operator=(const Symvers&) = delete;

  /// Of two lines for one symbol, the later counts.
  const Export* find(std::string_view symbol) const;
  /// Whether it lists a symbol of the kernel image, and whether it lists one of a module.
  bool lists_vmlinux() const { return lists_[0]; }
  bool lists_modules() const { return lists_[1]; }
  /// The names by which the kernel knows the modules that export these symbols.
  std::set<std::string> module_names() const;
  Strings symbols() const { return lines_.keys(); }

 private:
  std::array<bool, 2> lists_{};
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
std::string gap_in(const Symvers& symvers, const Kernel& kernel);

}  // namespace kfeat
