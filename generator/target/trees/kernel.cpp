#include "target/trees/kernel.hpp"

#include <fnmatch.h>
#include <sys/utsname.h>

#include "target/trees/release_order.hpp"

namespace kfeat {
namespace {

bool is_source_tree(const fs::path& folder) {
  return is_file(folder / "include/linux/module.h");
}

Strings installed_releases() {
  Strings releases;
  for (const auto& tree : installed_kernels()) releases.push_back(release_of_tree(tree));
  return releases;
}

fs::path tree_of_release(const std::string& release) {
  Strings unreadable;
  for (const auto& tree : installed_kernels(&unreadable)) {
    if (release_of_tree(tree) == release) return tree;
  }
  if (!unreadable.empty()) throw Error(Exit::broken, unreadable[0]);
  // A tree that is there but unprepared, or whose release is spelt otherwise inside.
  const fs::path build = system_root() / "lib/modules" / release / "build";
  return is_folder(build) ? real_path(build) : fs::path();
}

fs::path default_tree(Console& console) {
  if (fs::path tree = tree_of_release(running_release()); !tree.empty()) return tree;
  const auto trees = installed_kernels();
  if (trees.empty()) throw broken("no kernel headers are installed\n{}", kInstallAdvice);
  console.notice(
      fmt::format("the running kernel, {}, has no headers; using the newest installed, {}",
                  running_release(), release_of_tree(trees.back())));
  return trees.back();
}

fs::path named_tree(const std::string& typed) {
  const fs::path path = user_path(typed);
  if (!contains(path.native(), "/")) {
    if (fs::path tree = tree_of_release(path); !tree.empty()) return tree;
  }
  if (is_folder(path)) {
    const bool modules_folder = !is_file(path / "Makefile") && is_folder(path / "build");
    return real_path(modules_folder ? path / "build" : path);
  }
  if (contains(path.native(), "/") || is_file(path)) {
    throw bad_input("--with-linux: {} is not a folder", path.string());
  }
  const Strings releases = installed_releases();
  throw bad_input("--with-linux: no headers are installed for '{}'{}\ninstalled: {}\n{}", typed,
                  did_you_mean(typed, releases), releases.empty() ? "none" : join(releases, ", "),
                  kInstallAdvice);
}

// The release that the user means by "RELEASE", "lib/modules/RELEASE", that folder's "build", or by
// naming no kernel. Empty unless its folder of modules is what led to the tree.
std::string release_asked_for(const std::string& typed, const fs::path& tree) {
  fs::path path = user_path(typed.empty() ? running_release() : typed);
  if (!contains(path.native(), "/")) path = system_root() / "lib/modules" / path;
  if (path.filename() == "build") path = path.parent_path();
  const std::string name = path.filename();
  return path.parent_path().string().ends_with("lib/modules") && is_digit(name[0]) &&
                 same_file(path / "build", tree)
             ? name
             : "";
}

// The source half of a split tree can be named alone while just one object half uses it.
fs::path objects_for_source(const fs::path& source) {
  Strings halves;
  for (const auto& tree : installed_kernels()) {
    const std::string makefile = try_read(tree / "Makefile").value_or("");
    const bool includes_it = contains(makefile, "/" + source.filename().string() + "/Makefile");
    if ((includes_it && same_file(source, system_root() / "usr/src" / source.filename())) ||
        same_file(tree / "source", source) || same_file(tree / "Makefile", source / "Makefile")) {
      halves.push_back(tree);
    }
  }
  if (halves.size() > 1) {
    throw bad_input(
        "{} is the source half of several kernels\nfix: pass --with-linux-obj with one of: {}",
        source.string(), join(halves, ", "));
  }
  return halves.empty() ? source : fs::path(halves[0]);
}

[[noreturn]] void refuse_unprepared(const fs::path& tree) {
  if (is_file(tree / ".config")) {
    throw broken(
        "{0} is not prepared: it has no utsrelease.h\nfix: run 'make -C {0} modules_prepare'",
        tree.string());
  }
  if (is_source_tree(tree)) {
    throw broken(
        "{} is kernel source with no .config\nfix: pass its object tree as --with-linux-obj, or "
        "configure it and run 'make modules_prepare'",
        tree.string());
  }
  throw bad_input("{} is not a kernel tree: it has neither .config nor include/linux/module.h",
                  tree.string());
}

}  // namespace

const Strings& kernel_places() {
  // SUSE keeps its object trees in linux-VERSION-obj/ARCH/FLAVOUR.
  static const Strings places = {"lib/modules/*/build", "usr/lib/modules/*/build",
                                 "usr/src/kernels/*", "usr/src/linux*", "usr/src/linux*-obj/*/*"};
  return places;
}

const std::vector<Architecture>& architectures() {
  static const std::vector<Architecture> table = {
      {"x86_64", "CONFIG_X86_64", "x86_64-linux-gnu-", {"x86_64*"}, {"x86_64", "amd64"}},
      {"i386", "CONFIG_X86_32", "i686-linux-gnu-", {}, {}},
      {"arm64", "CONFIG_ARM64", "aarch64-linux-gnu-", {"aarch64*"}, {"aarch64", "arm64"}},
      {"arm", "CONFIG_ARM", "arm-linux-gnueabihf-", {"arm*"}, {}},
      {"powerpc",
       "CONFIG_PPC",
       "powerpc64le-linux-gnu-",
       {"ppc*", "powerpc*"},
       {"ppc*", "powerpc*"}},
      {"s390", "CONFIG_S390", "s390x-linux-gnu-", {"s390*"}, {"s390x"}},
      {"riscv", "CONFIG_RISCV", "riscv64-linux-gnu-", {"riscv*"}, {}},
      {"loongarch", "CONFIG_LOONGARCH", "loongarch64-linux-gnu-", {"loongarch*"}, {}}};
  return table;
}

std::string architecture_matching(Strings Architecture::*column, const std::string& text) {
  for (const auto& architecture : architectures()) {
    for (const auto& pattern : architecture.*column) {
      if (matches_shell_pattern(text, pattern)) return architecture.name;
    }
  }
  return "";
}

bool matches_shell_pattern(const std::string& text, const std::string& pattern) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

bool Kernel::enabled(const std::string& option) const {
  const std::string_view value = config.value(option);
  return value == "y" || value == "m";
}

std::string Kernel::option(const std::string& name) const {
  const std::string_view value = config.value(name);
  const bool quoted = value.size() >= 2 && value[0] == '"';
  return std::string(quoted ? value.substr(1, value.size() - 2) : value);
}

std::string Kernel::arch() const {
  for (const auto& architecture : architectures()) {
    if (enabled(architecture.option)) return architecture.name;
  }
  return "";
}

std::string release_in_header(std::string_view text) {
  const auto parts = split(text, '"');
  return parts.size() >= 3 && contains(parts[0], "UTS_RELEASE") ? std::string(parts[1]) : "";
}

std::string release_of_tree(const fs::path& objects) {
  for (const char* name : {"include/generated/utsrelease.h", "include/linux/utsrelease.h"}) {
    if (std::string release = release_in_header(try_read(objects / name).value_or(""));
        !release.empty())
      return release;
  }
  return "";
}

fs::path system_root() {
  const std::string root = get_env("KFEAT_ROOT");
  return root.empty() ? "/" : real_path(user_path(root));
}

std::vector<fs::path> installed_kernels(Strings* unreadable) {
  const auto looking = [&](auto look, const fs::path& place) -> decltype(look(place)) {
    try {
      return look(place);
    } catch (const ReadError& error) {
      if (unreadable == nullptr) throw;
      append_new(*unreadable, std::string(error.what()));
      return {};
    }
  };
  const auto below = [&](const std::vector<fs::path>& folders, const std::string& pattern) {
    std::vector<fs::path> found;
    for (const auto& folder : folders) {
      if (!contains(pattern, "*")) {
        found.push_back(folder / pattern);
        continue;
      }
      for (const auto& entry : looking(list_folder, folder)) {
        if (matches_shell_pattern(entry.filename(), pattern)) found.push_back(entry);
      }
    }
    return found;
  };
  std::vector<fs::path> places;
  for (const auto& pattern : kernel_places()) {
    std::vector<fs::path> found = {system_root()};
    for (const auto& part : fs::path(pattern)) found = below(found, part);
    append(places, found);
  }
  std::vector<fs::path> trees;
  for (const auto& place : places) {
    if (!looking(release_of_tree, place).empty() && !has(trees, real_path(place))) {
      trees.push_back(real_path(place));
    }
  }
  sort_by_release(trees, release_of_tree);
  return trees;
}

std::string running_release() {
  utsname name{};
  uname(&name);
  return name.release;
}

Kernel open_kernel(const std::string& linux_arg, const std::string& objects_arg, Console& console) {
  Kernel kernel;
  if (!objects_arg.empty()) {
    kernel.objects = real_path(user_path(objects_arg));
    if (!is_folder(kernel.objects))
      throw bad_input("--with-linux-obj: {} is not a folder", objects_arg);
    if (!linux_arg.empty()) kernel.source = named_tree(linux_arg);
    if (kernel.source == kernel.objects) kernel.source.clear();
  } else {
    kernel.objects = linux_arg.empty() ? default_tree(console) : named_tree(linux_arg);
    if (release_of_tree(kernel.objects).empty())
      kernel.objects = objects_for_source(kernel.objects);
  }
  kernel.release = release_of_tree(kernel.objects);
  if (kernel.release.empty()) refuse_unprepared(kernel.objects);
  for (const auto& path : {kernel.objects, kernel.source}) {
    if (!is_make_safe(path)) {
      throw bad_input(
          "Kbuild cannot take the path '{}', which has a space or a character special "
          "to make\nfix: move the tree",
          path.string());
    }
  }
  if (const std::string asked = release_asked_for(linux_arg, kernel.objects);
      !asked.empty() && asked != kernel.release) {
    kernel.other_release = fmt::format(
        "the headers installed for {} are those of another release, {}", asked, kernel.release);
    console.notice(kernel.other_release + "; a module that is built with them may not load");
  }
  kernel.config = read_kconfig(kernel.objects);
  if (!kernel.enabled("CONFIG_MODULES"))
    console.notice(
        fmt::format("{} has CONFIG_MODULES=n, so no module can be built for it", kernel.release));
  return kernel;
}

}  // namespace kfeat
