#pragma once

#include "target/packages/repositories.hpp"

// apt:PATTERN and dnf:PATTERN: which kernels or OFEDs they stand for, and getting their packages.
namespace kfeat {

/// A kernel or an OFED in a repository, which need not be downloaded yet.
struct RemoteTree {
  std::vector<RemotePackage> packages;  ///< The one that matched, and then its companions.

  /// The packages' files, as --with-linux and --with-o2ib take them.
  std::string files() const;
};

enum class TreeKind { kernel, ofed };

bool is_package_name(std::string_view typed);

/// What matches the name in these repositories, the oldest first. Downloads only their lists.
/// Throws `bad_input` if nothing matches, and `broken` if a repository cannot be read.
std::vector<RemoteTree> find_remote_trees(const std::string& name, TreeKind kind,
                                          const Strings& repos, Context& context);

/// Makes sure that each package lies in its `file`, with its signature checked. Throws `broken`,
/// naming every package that is refused or cannot be had.
void download_packages(const std::vector<RemotePackage>& packages, Context& context);

}  // namespace kfeat
