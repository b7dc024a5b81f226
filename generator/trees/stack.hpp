#pragma once

#include "process/context.hpp"
#include "trees/kernel.hpp"
#include "trees/ofed.hpp"

namespace kfeat {

/// The RDMA stack that --with-o2ib chose. Whether it works is for the gate to say.
struct Stack {
  bool off = false;          ///< --with-o2ib=no
  bool demanded = false;     ///< having no working stack is a finding, not a notice
  std::optional<Ofed> ofed;  ///< otherwise the kernel's own
  Strings passed_over;       ///< "place: why not", for each place tried
};

/// `mode` is auto, yes, kernel, no, or a folder.
Stack choose_stack(const std::string& mode, const Kernel& kernel, Context& context);
/// Why this OFED cannot serve this kernel; empty if it can.
std::string ofed_mismatch(const Ofed& ofed, const Kernel& kernel);
/// Whether the folder is a kernel tree, under whatever name, rather than an OFED.
bool is_kernel_tree(const fs::path& folder);

}  // namespace kfeat
