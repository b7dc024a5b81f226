#pragma once

#include "targets/toolchain.hpp"

namespace kfeat {

/// How the link of a user-space program ended. Both are empty if it succeeded.
struct LinkResult {
  std::string missing_library;  ///< A library that was asked for and is not installed: "ibverbs".
  std::string undefined;        ///< The linker's first complaint about an undefined symbol.

  static auto fields(auto& r) { return std::tie(r.missing_library, r.undefined); }
};

/// Queues the link of a program that is known to compile with these further `flags`. A failure that
/// `LinkResult` cannot express is thrown as `broken` from the runner's `wait`.
void submit_link(const std::string& source, const Strings& flags, const Strings& link_flags,
                 const Toolchain& toolchain, Context& context,
                 std::function<void(LinkResult)> done);

}  // namespace kfeat
