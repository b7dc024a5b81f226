#include "trees/packages.hpp"

#include "binary/archive.hpp"
#include "support/hash.hpp"
#include "trees/kernel.hpp"
#include "trees/ofed.hpp"
#include "trees/unpacked.hpp"

namespace kfeat {
namespace {

// Debian and Ubuntu name each folder after the package that holds it.
std::string package_of(const fs::path& path) {
  for (const auto& part : path) {
    if (part.string().starts_with("linux-")) return part;
  }
  return path;
}

// A .deb set must be whole. Any other package may lean on what this machine has.
void require_companions(const fs::path& tree, const fs::path& root, const Strings& packages) {
  const bool debs = fs::path(packages[0]).extension() == ".deb";
  const auto lacking = [&](const fs::path& path) {
    return !path_exists(path) || (debs && !is_within(real_path(path), root));
  };
  Strings missing;
  for (const char* name : {"Makefile", "scripts", ".config", "Module.symvers"}) {
    if (fs::is_symlink(tree / name) && lacking(tree / name))
      append_new(missing, package_of(fs::read_symlink(tree / name)));
  }
  const std::string makefile = try_read(tree / "Makefile").value_or("");
  for (const auto line : lines(makefile)) {
    if (line.starts_with("include /") && lacking(trim(line.substr(8))))
      append_new(missing, package_of(trim(line.substr(8))));
  }
  if (missing.empty()) return;
  throw bad_input(
      "the headers of {} are incomplete without {}\nfix: give {} too, for this machine's "
      "architecture; commas join packages into one argument",
      release_of_tree(tree), join(missing, " and "),
      missing.size() == 1 ? "that package" : "those packages");
}

}  // namespace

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
    return std::pair(!ofed.defect.empty(), ofed.kernel != release);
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

Strings companions_of(const fs::path& deb) {
  const std::string control = peek(deb, "control", "control.tar").value_or("");
  Strings names;
  for (const auto line : lines(control)) {
    if (!line.starts_with("Depends:")) continue;
    for (const auto& word : words(replace_all(line, ",", " "))) {
      if (word.starts_with("linux-") && (contains(word, "headers") || contains(word, "kbuild") ||
                                         word.starts_with("linux-base-"))) {
        names.push_back(word.substr(0, word.find(':')));
      }
    }
  }
  return names;
}

}  // namespace kfeat
