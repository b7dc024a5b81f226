#pragma once

#include "base/process/context.hpp"
#include "target/trees/kernel.hpp"
#include "target/trees/ofed.hpp"

namespace kfeat {

/// The RDMA stack that --with-o2ib chose. Whether it works is for the gate to say.
struct Stack {
  bool off = false;          ///< --with-o2ib=no
  bool demanded = false;     ///< having no working stack is a finding, not a notice
  std::optional<Ofed> ofed;  ///< otherwise the kernel's own
  Strings passed_over;       ///< "place: why not", for each place tried
};

struct StackRequest {
  std::string mode;     ///< auto, yes, kernel, no, or a folder.
  bool errata = false;  ///< An OFED built for another errata of the same minor release will do.
  fs::path modules_root;
};

Stack choose_stack(const StackRequest& request, const Kernel& kernel, Context& context);
/// Whether the folder is a kernel tree, under whatever name, rather than an OFED.
bool is_kernel_tree(const fs::path& folder);

}  // namespace kfeat
