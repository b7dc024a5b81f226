#pragma once

#include "target/toolchain/toolchain.hpp"

namespace kfeat {

/// How the link of a user-space program ended. Both are empty if it succeeded.
struct LinkResult {
  std::string missing_library;  ///< A library that was asked for and is not installed: "ibverbs".
  std::string undefined;        ///< The linker's first complaint about an undefined symbol.

  static auto fields(auto& r) { return std::tie(r.missing_library, r.undefined); }
};

/// A program that is known to compile.
struct LinkJob {
  std::string source;
  Strings flags;
  Strings link_flags;
  Strings undefined;  ///< The symbols that its object needs.
};

/// It is also given the files that the result depends on, if those are known.
using LinkCallback = std::function<void(const LinkResult&, const std::optional<Inputs>&)>;

/// Queues the link. A failure that `LinkResult` cannot express is thrown as `broken` from the
/// runner's `wait`.
void submit_link(const LinkJob& job, const Toolchain& toolchain, Context& context,
                 LinkCallback done);

}  // namespace kfeat
