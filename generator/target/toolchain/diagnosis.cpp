#include "target/toolchain/diagnosis.hpp"

#include "base/process/shell.hpp"

namespace kfeat {
namespace {

// The kernel's name for the architecture of a compiler's target, such as x86_64-linux-gnu.
std::string arch_of_triple(std::string_view triple) {
  static const std::vector<std::pair<std::string, std::string>> kArches = {
      {"x86_64", "x86_64"}, {"aarch64", "arm64"}, {"arm", "arm"},     {"powerpc", "powerpc"},
      {"ppc", "powerpc"},   {"s390", "s390"},     {"riscv", "riscv"}, {"loongarch", "loongarch"}};
  for (const auto& [prefix, arch] : kArches) {
    if (triple.starts_with(prefix)) return arch;
  }
  return "";
}

std::string cross_advice(const std::string& arch) {
  const std::string triple = arch == "arm64" ? "aarch64" : arch == "powerpc" ? "powerpc64le" : arch;
  return fmt::format("pass ARCH={} CROSS_COMPILE={}-linux-gnu-, with that cross compiler installed",
                     arch, triple);
}

std::string compiler_advice(const std::string& cc, const Kernel& kernel, Context& context) {
  const auto commands = shell_split(cc + " -dumpmachine");
  if (cc.empty() || !commands) return "";
  const Finished machine = context.runner.run({.argv = commands->front(), .cwd = kernel.objects});
  if (machine.ending == Ending::not_started) {
    return fmt::format("the compiler '{}' is not installed; install it, or name another as CC=...",
                       cc);
  }
  const std::string arch = arch_of_triple(machine.out);
  if (!arch.empty() && !kernel.arch().empty() && arch != kernel.arch() && !contains(cc, "clang")) {
    return fmt::format("the kernel is for {} and '{}' builds for {}; {}", kernel.arch(), cc, arch,
                       cross_advice(kernel.arch()));
  }
  if (kernel.enabled("CONFIG_CC_IS_CLANG") && !contains(cc, "clang")) {
    return "the kernel is configured for clang; pass LLVM=1 or CC=clang";
  }
  if (kernel.enabled("CONFIG_CC_IS_GCC") && contains(cc, "clang")) {
    return "the kernel is configured for gcc, and clang refuses gcc's flags; use gcc";
  }
  return "";
}

std::string advice(const Finished& make, const std::string& cause, const std::string& cc,
                   const Kernel& kernel, Context& context) {
  if (make.ending == Ending::not_started) return "install make";
  if (make.ending == Ending::timed_out) return "see why the build hangs, or raise --timeout";
  if (contains(make.err, "No space left")) return "free some space, or point TMPDIR elsewhere";
  if (contains(cause, "Permission denied")) return "make that file readable to this user";
  if (!kernel.enabled("CONFIG_MODULES")) return "build the kernel with CONFIG_MODULES=y";
  if (std::string text = compiler_advice(cc, kernel, context); !text.empty()) return text;
  if (contains(cause, "scripts/") || contains(cause, "tools/")) {
    return fmt::format(
        "the tree's own tools are missing or were built for another machine; install "
        "its kbuild package, or run 'make -C {} modules_prepare' here",
        kernel.objects.string());
  }
  if (contains(cause, "plugin"))
    return "its gcc plugins need the very gcc that built them; pass it as CC=...";
  if (contains(make.err, "arch/") && contains(make.err, "Makefile") &&
      contains(cause, "No such file")) {
    return fmt::format("ARCH, on the command line or in the environment, must suit this {} kernel",
                       kernel.arch());
  }
  return "check that the tree is complete, and that ARCH, CC and KCFLAGS suit it";
}

}  // namespace

Error diagnose_kbuild_failure(const Finished& make, const std::string& command,
                              const std::string& cc, const Variables& variables,
                              const Kernel& kernel, Context& context) {
  const std::string cause = make.exited() ? first_error(make.err) : "make " + make.trouble;
  std::string message =
      fmt::format("Kbuild cannot compile an empty file for {}: {}\n", kernel.release, cause);
  for (const std::string name : {"ARCH", "CROSS_COMPILE", "KCFLAGS", "KCPPFLAGS"}) {
    if (variables.contains(name)) {
      message += fmt::format("{}={} comes from the command line, or from 'make' in a TOML file\n",
                             name, variables.at(name));
    } else if (!get_env(name).empty()) {
      message += fmt::format("{}={} comes from the environment\n", name, get_env(name));
    }
  }
  if (!cc.empty()) message += fmt::format("compiler: {}\n", cc);
  if (const std::string built = kernel.option("CONFIG_CC_VERSION_TEXT"); !built.empty()) {
    message += fmt::format("the kernel was built with: {}\n", built);
  }
  return broken("{}fix: {}\ncommand: {}", message, advice(make, cause, cc, kernel, context),
                command);
}

}  // namespace kfeat
