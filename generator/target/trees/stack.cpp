#include "target/trees/stack.hpp"

#include "target/trees/errata.hpp"
#include "target/trees/release_order.hpp"

namespace kfeat {
namespace {

// A devel package has no file that holds the version; the installed ofed_info knows it.
std::string installed_version(Context& context) {
  if (find_programs("ofed_info").empty()) return "";
  const Finished info = context.runner.run({.argv = {"ofed_info", "-n"}});
  return info.ok() ? std::string(trim(first_line(info.out))) : "";
}

// Decides which OFED is the target's.
class StackFinder {
 public:
  StackFinder(const StackRequest& request, const Kernel& kernel, Context& context)
      : request_(request),
        kernel_(kernel),
        context_(context),
        linked_(find_linked_stack(kernel, request.modules_root, context)) {}

  // Why the OFED is not for this kernel; empty if it is.
  std::string mismatch(const Ofed& ofed) const {
    if (!ofed.defect.empty()) return ofed.defect;
    if (rank(ofed) == Rank::other) {
      return fmt::format(
          "it was built for kernel {}, not {}{}", ofed.kernel, kernel_.release,
          are_errata_of_one_minor(ofed.kernel, kernel_.release)
              ? "; that is another errata of this minor release, which --o2ib-errata accepts"
              : "");
    }
    const std::string arch =
        architecture_matching(&Architecture::ofed_folders, ofed.path.parent_path().filename());
    if (!arch.empty() && !kernel_.arch().empty() && arch != kernel_.arch())
      return fmt::format("it was built for {}, not {}", arch, kernel_.arch());
    return "";
  }

  // Throws with this exit code if the OFED was built for another kernel, and will not load on this.
  void check_crcs(const Ofed& ofed, Exit code) const {
    if (ofed.kernel.empty() || ofed.kernel == kernel_.release) return;
    const std::string conflict = crc_conflict(ofed, kernel_, request_.modules_root, context_);
    if (conflict.empty()) return;
    throw Error(code,
                fmt::format("the OFED in {} was built for {}, and will not load on {}: {}\nfix: "
                            "rebuild the OFED for this kernel, or pass --with-o2ib=kernel",
                            ofed.path.string(), ofed.kernel, kernel_.release, conflict));
  }

  void discover(Stack& stack) const {
    std::vector<Ofed> found = installed_ofeds();
    std::erase_if(found,
                  [](const Ofed& ofed) { return !ofed.unreadable && is_kernel_tree(ofed.path); });
    std::ranges::stable_sort(found, [&](const Ofed& a, const Ofed& b) {
      return rank(a) != rank(b) ? rank(a) < rank(b)
                                : rank(a) == Rank::errata && is_older(b.kernel, a.kernel);
    });
    const Ofed* damaged = nullptr;
    for (const auto& ofed : found) {
      // No other OFED is a stand-in for a damaged one, or for the one whose modules will be loaded.
      if (damaged != nullptr && rank(ofed) != rank(*damaged)) break;
      if (linked_ && rank(ofed) != Rank::linked && rank(ofed) != Rank::unnamed) continue;
      const std::string why_not = mismatch(ofed);
      if (why_not.empty()) {
        check_crcs(ofed, Exit::broken);
        stack.ofed = ofed;
        return;
      }
      if (rank(ofed) == Rank::unnamed ? ofed.unreadable
                                      : rank(ofed) != Rank::other && !ofed.defect.empty())
        damaged = &ofed;
      stack.passed_over.push_back(fmt::format("{}: {}", ofed.path.string(), why_not));
    }
    if (damaged != nullptr) {
      throw broken(
          "the OFED for {} in {} cannot be used: {}\nfix: reinstall its devel package, or pass "
          "--with-o2ib=kernel",
          kernel_.release, damaged->path.string(), damaged->defect);
    }
    if (linked_) {
      throw broken(
          "{} loads {}, of an OFED that was built for {}, and that OFED's headers are not "
          "installed\n"
          "fix: install its devel package, name its folder with --with-o2ib, or pass "
          "--with-o2ib=kernel",
          kernel_.release, linked_->module.string(), linked_->built_for);
    }
    if (!found.empty()) {
      return context_.console.notice(
          fmt::format("no installed OFED fits {}, so the kernel's own RDMA stack is tried\n{}",
                      kernel_.release, join(stack.passed_over, "\n")));
    }
    for (const auto& home : ofed_homes())
      stack.passed_over.push_back(home.string() + ": no OFED there");
  }

 private:
  // How well the release that an OFED names suits the target, the best first.
  enum class Rank { linked, same_release, errata, unnamed, other };

  Rank rank(const Ofed& ofed) const {
    if (ofed.kernel.empty()) return Rank::unnamed;
    if (linked_ && ofed.kernel == linked_->built_for) return Rank::linked;
    if (ofed.kernel == kernel_.release) return Rank::same_release;
    return request_.errata && are_errata_of_one_minor(ofed.kernel, kernel_.release) ? Rank::errata
                                                                                    : Rank::other;
  }

  const StackRequest& request_;
  const Kernel& kernel_;
  Context& context_;
  std::optional<LinkedStack> linked_;
};

}  // namespace

bool is_kernel_tree(const fs::path& folder) {
  // The include folder may be a link into a kernel tree.
  const fs::path home = real_path(folder / "include").parent_path();
  return !release_of_tree(folder).empty() ||
         (is_file(home / "include/linux/module.h") && is_file(home / "Makefile") &&
          is_folder(home / "arch"));
}

Stack choose_stack(const StackRequest& request, const Kernel& kernel, Context& context) {
  const std::string& mode = request.mode;
  Stack stack;
  stack.off = mode == "no";
  stack.demanded = mode != "auto" && mode != "no";
  if (mode == "no" || mode == "kernel") return stack;
  const StackFinder finder(request, kernel, context);
  if (mode == "auto" || mode == "yes") {
    finder.discover(stack);
  } else {
    stack.ofed = Ofed::open(user_path(mode));
    if (!is_folder(stack.ofed->path) && !contains(mode, "/")) {
      throw bad_input("--with-o2ib: '{}' is not auto, yes, kernel, no or a folder{}", mode,
                      did_you_mean(mode, {"auto", "yes", "kernel", "no"}));
    }
    // The caller, which learns the source half from Kbuild, sees whether it is this kernel.
    if (is_kernel_tree(stack.ofed->path)) return stack;
    if (const std::string mismatch = finder.mismatch(*stack.ofed); !mismatch.empty()) {
      throw bad_input(
          "--with-o2ib: cannot use {}: {}\nfix: pass an OFED that was built for {}, or "
          "--with-o2ib=kernel",
          stack.ofed->path.string(), mismatch, kernel.release);
    }
    finder.check_crcs(*stack.ofed, Exit::bad_input);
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
