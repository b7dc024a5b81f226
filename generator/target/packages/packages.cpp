#include "target/packages/packages.hpp"

#include "base/binary/archive.hpp"
#include "base/support/hash.hpp"
#include "target/packages/companions.hpp"
#include "target/packages/unpacked.hpp"
#include "target/trees/errata.hpp"
#include "target/trees/kernel.hpp"
#include "target/trees/ofed.hpp"

namespace kfeat {

Strings packages_in(const std::string& value) {
  if (is_package(value) && is_file(user_path(value))) return {user_path(value)};
  Strings packages;
  for (const auto part : split(value, ',')) {
    if (!is_package(user_path(part))) return {};
    packages.push_back(user_path(part));
  }
  return packages;
}

fs::path kernel_from_packages(const Strings& packages, Context& context) {
  const fs::path root = unpacked(packages, context);
  const auto trees =
      find_folders(root, [](const fs::path& dir) { return !release_of_tree(dir).empty(); });
  if (trees.empty()) {
    throw bad_input(
        "there is no prepared kernel tree in {}\nfix: give kernel-devel, or linux-headers-RELEASE "
        "with its flavour, "
        "which holds the configuration",
        join(packages, ", "));
  }
  if (trees.size() > 1) {
    Strings releases;
    for (const auto& tree : trees) releases.push_back(release_of_tree(tree));
    throw bad_input("the packages hold several kernels: {}\nfix: give those of one",
                    join(releases, ", "));
  }
  require_companions(trees[0], root, packages);
  return trees[0];
}

fs::path ofed_from_packages(const Strings& packages, const std::string& release, Context& context) {
  const auto trees = find_folders(unpacked(packages, context), [](const fs::path& dir) {
    return is_file(dir / "include/rdma/rdma_cm.h");
  });
  if (trees.empty()) {
    throw bad_input(
        "there is no OFED tree in {}: nothing has include/rdma/rdma_cm.h\nfix: give the OFED's "
        "devel package",
        join(packages, ", "));
  }
  const auto rank = [&](const fs::path& tree) {
    const Ofed ofed = Ofed::open(tree);
    return std::tuple(!ofed.defect.empty(), ofed.kernel != release,
                      !are_errata_of_one_minor(ofed.kernel, release));
  };
  return *std::ranges::min_element(trees,
                                   [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
}

std::string release_in_packages(const Strings& packages, Context& context) {
  for (const auto& package : packages) {
    const Strings found = context.cache.remember({"release", digest_file(package)}, [&](Inputs&) {
      return Strings{release_in_header(peek(package, "/utsrelease.h").value_or(""))};
    });
    if (!found.at(0).empty()) return found[0];
  }
  return "";
}

}  // namespace kfeat
