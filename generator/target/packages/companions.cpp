#include "target/packages/companions.hpp"

#include "base/binary/archive.hpp"
#include "base/support/hash.hpp"
#include "target/packages/packages.hpp"
#include "target/trees/kernel.hpp"
#include "target/trees/release_order.hpp"

namespace kfeat {
namespace {

// Debian and Ubuntu name each folder after the package that holds it.
std::string package_of(const fs::path& path) {
  for (const auto& part : path) {
    if (part.string().starts_with("linux-")) return part;
  }
  return path;
}

// The file beside `deb` that holds this package, of the same version if there is one.
std::string deb_beside(const fs::path& deb, const std::string& package) {
  const auto version = [](const fs::path& path) {
    const std::string name = path.filename();
    return name.substr(name.find('_') + 1, name.rfind('_') - name.find('_') - 1);
  };
  std::string newest;
  for (const auto& other : list_folder(fs::absolute(deb).parent_path())) {
    if (!other.filename().string().starts_with(package + "_") || other.extension() != ".deb")
      continue;
    if (version(other) == version(deb)) return other;
    if (newest.empty() || compare_as_dpkg(version(other), version(newest)) > 0) newest = other;
  }
  return newest;
}

// The name of the package's first folder in usr/src that starts with "linux-". SUSE's halves are
// linux-VERSION and linux-VERSION-obj. The package is read only if the cache does not know it.
std::string linux_folder_in(const fs::path& package, Context& context) {
  const auto look = [&](Inputs& /*inputs*/) {
    constexpr std::string_view kLead = "usr/src/linux-";
    const std::string entry = find_entry(package, [&](std::string_view name) {
      const size_t at = name.find(kLead);
      return at != std::string_view::npos && name.size() > at + kLead.size() &&
             is_digit(name[at + kLead.size()]);
    });
    return Strings{entry.empty() ? ""
                                 : std::string(split(
                                       std::string_view(entry).substr(entry.find(kLead)), '/')[2])};
  };
  return context.cache.remember({"linux-folder", digest_file(package)}, look).at(0);
}

std::string suse_source_beside(const fs::path& package, Context& context) {
  const std::string objects = linux_folder_in(package, context);
  if (!objects.ends_with("-obj")) return "";
  for (const auto& other : list_folder(fs::absolute(package).parent_path())) {
    if (is_package(other) && other.filename().string().starts_with("kernel-devel") &&
        linux_folder_in(other, context) + "-obj" == objects)
      return other;
  }
  return "";
}

}  // namespace

std::vector<std::pair<std::string, std::string>> companions_in_depends(std::string_view depends) {
  std::vector<std::pair<std::string, std::string>> found;
  for (const auto dependency : split(depends, ',')) {
    // Such as "linux-headers-6.1.0-59-common (= 6.1.195-1)". Of alternatives, the first is taken.
    const Strings parts = words(replace_all(
        replace_all(replace_all(split(dependency, '|')[0], "(=", " = "), "(", " "), ")", " "));
    const std::string name = parts.empty() ? "" : parts[0].substr(0, parts[0].find(':'));
    if (name.starts_with("linux-") &&
        (contains_any(name, {"headers", "kbuild"}) || name.starts_with("linux-base-")))
      found.emplace_back(name, parts.size() == 3 && parts[1] == "=" ? parts[2] : "");
  }
  return found;
}

Strings with_companions(const fs::path& package, Context& context) {
  Strings packages = {package};
  if (package.extension() == ".deb") {
    const std::string control = peek(package, "control", "control.tar").value_or("");
    for (const auto line : lines(control)) {
      if (!line.starts_with("Depends:")) continue;
      for (const auto& [name, version] : companions_in_depends(line.substr(8)))
        packages.push_back(deb_beside(package, name));
    }
  } else {
    packages.push_back(suse_source_beside(package, context));
  }
  std::erase(packages, "");
  return packages;
}

bool is_companion(const fs::path& package, Context& context) {
  if (!release_in_packages({package}, context).empty()) return false;
  if (package.extension() == ".deb") return true;
  const std::string folder = linux_folder_in(package, context);
  return !folder.empty() && !folder.ends_with("-obj");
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
    // SUSE's Makefile leads to the source half by a relative path.
    for (const auto& word : words(line)) {
      if (word.starts_with("../") && contains(word, "/linux-") && lacking(tree / word))
        append_new(missing, fmt::format("kernel-devel (noarch, which holds {})", package_of(word)));
    }
  }
  if (missing.empty()) return;
  throw bad_input(
      "the headers of {} are incomplete without {}\nfix: give {} too, for this machine's "
      "architecture; commas join packages into one argument",
      release_of_tree(tree), join(missing, " and "),
      missing.size() == 1 ? "that package" : "those packages");
}

}  // namespace kfeat
