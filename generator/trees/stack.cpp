#include "trees/stack.hpp"

namespace kfeat {
namespace {

// The kernel's name for the architecture in an ofa_kernel/ARCH/RELEASE path, or "".
std::string arch_in_path(const fs::path& tree) {
  const std::string name = tree.parent_path().filename();
  if (name == "x86_64" || name == "amd64") return "x86_64";
  if (name == "aarch64" || name == "arm64") return "arm64";
  if (name.starts_with("ppc") || name.starts_with("powerpc")) return "powerpc";
  return name == "s390x" ? "s390" : "";
}

// A devel package has no file that holds the version; the installed ofed_info knows it.
std::string installed_version(Context& context) {
  if (find_programs("ofed_info").empty()) return "";
  const Finished info = context.runner.run({.argv = {"ofed_info", "-n"}});
  return info.ok() ? std::string(trim(first_line(info.out))) : "";
}

void discover(Stack& stack, const Kernel& kernel, Context& context) {
  std::vector<Ofed> found = installed_ofeds();
  // One that names this kernel goes before one that names none.
  std::ranges::stable_partition(found,
                                [&](const Ofed& ofed) { return ofed.kernel == kernel.release; });
  std::erase_if(found,
                [](const Ofed& ofed) { return !ofed.unreadable && is_kernel_tree(ofed.path); });
  const Ofed* damaged = nullptr;
  for (const auto& ofed : found) {
    // One that names no kernel is no stand-in for this kernel's own.
    if (damaged != nullptr && ofed.kernel != kernel.release) break;
    const std::string mismatch = ofed_mismatch(ofed, kernel);
    if (mismatch.empty()) {
      stack.ofed = ofed;
      return;
    }
    const bool may_be_ours =
        ofed.kernel == kernel.release || (ofed.unreadable && ofed.kernel.empty());
    if (may_be_ours && !ofed.defect.empty()) damaged = &ofed;
    stack.passed_over.push_back(fmt::format("{}: {}", ofed.path.string(), mismatch));
  }
  if (damaged != nullptr) {
    throw broken(
        "the OFED for {} in {} cannot be used: {}\nfix: reinstall its devel package, or "
        "pass --with-o2ib=kernel",
        kernel.release, damaged->path.string(), damaged->defect);
  }
  if (!found.empty()) {
    context.console.notice(
        fmt::format("no installed OFED fits {}, so the kernel's own RDMA stack is tried\n{}",
                    kernel.release, join(stack.passed_over, "\n")));
    return;
  }
  for (const auto& home : ofed_homes())
    stack.passed_over.push_back(home.string() + ": no OFED there");
}

}  // namespace

bool is_kernel_tree(const fs::path& folder) {
  // The include folder may be a link into a kernel tree.
  const fs::path home = real_path(folder / "include").parent_path();
  return !release_of_tree(folder).empty() ||
         (is_file(home / "include/linux/module.h") && is_file(home / "Makefile") &&
          is_folder(home / "arch"));
}

std::string ofed_mismatch(const Ofed& ofed, const Kernel& kernel) {
  if (!ofed.defect.empty()) return ofed.defect;
  if (!ofed.kernel.empty() && ofed.kernel != kernel.release) {
    return fmt::format("it was built for kernel {}, not {}", ofed.kernel, kernel.release);
  }
  const std::string arch = arch_in_path(ofed.path);
  if (!arch.empty() && !kernel.arch().empty() && arch != kernel.arch()) {
    return fmt::format("it was built for {}, not {}", arch, kernel.arch());
  }
  return "";
}

Stack choose_stack(const std::string& mode, const Kernel& kernel, Context& context) {
  Stack stack;
  stack.off = mode == "no";
  stack.demanded = mode != "auto" && mode != "no";
  if (mode == "no" || mode == "kernel") return stack;
  if (mode == "auto" || mode == "yes") {
    discover(stack, kernel, context);
  } else {
    stack.ofed = Ofed::open(user_path(mode));
    if (!is_folder(stack.ofed->path) && !contains(mode, "/")) {
      throw bad_input("--with-o2ib: '{}' is not auto, yes, kernel, no or a folder{}", mode,
                      did_you_mean(mode, {"auto", "yes", "kernel", "no"}));
    }
    // The caller, which learns the source half from Kbuild, sees whether it is this kernel.
    if (is_kernel_tree(stack.ofed->path)) return stack;
    if (const std::string mismatch = ofed_mismatch(*stack.ofed, kernel); !mismatch.empty()) {
      throw bad_input(
          "--with-o2ib: cannot use {}: {}\nfix: pass an OFED that was built for {}, or "
          "--with-o2ib=kernel",
          stack.ofed->path.string(), mismatch, kernel.release);
    }
  }
  if (stack.ofed && is_within(stack.ofed->path, system_root() / "usr/src")) {
    if (std::string version = installed_version(context);
        !version.empty() && version.starts_with(stack.ofed->version)) {
      stack.ofed->version = std::move(version);
    }
  }
  return stack;
}

}  // namespace kfeat
