#include "target/toolchain/diagnosis.hpp"

#include "base/process/shell.hpp"
#include "target/toolchain/make_variables.hpp"

namespace kfeat {
namespace {

Variables facts_of(const Finished& make, const std::string& cause, const std::string& cc,
                   const Kernel& kernel, Context& context) {
  Variables facts = {{"make_ending", make.ending == Ending::not_started ? "missing"
                                     : make.ending == Ending::timed_out ? "late"
                                                                        : "failed"},
                     {"errors", make.err},
                     {"cause", cause},
                     {"cc", cc},
                     {"kernel_objects", kernel.objects},
                     {"kernel_arch", kernel.arch()},
                     {"has_modules", kernel.enabled("CONFIG_MODULES") ? "y" : "n"}};
  if (kernel.enabled("CONFIG_CC_IS_GCC")) facts["configured_for"] = "gcc";
  if (kernel.enabled("CONFIG_CC_IS_CLANG")) facts["configured_for"] = "clang";
  for (const auto& architecture : architectures()) {
    if (architecture.name == kernel.arch()) facts["cross_prefix"] = architecture.cross_prefix;
  }
  const auto commands = shell_split(cc + " -dumpmachine");
  if (cc.empty() || !commands) return facts;
  const Finished machine = context.runner.run({.argv = commands->front(), .cwd = kernel.objects});
  facts["cc_kind"] = machine.ending == Ending::not_started ? "missing"
                     : contains(cc, "clang")               ? "clang"
                                                           : "gcc";
  const std::string arch = architecture_matching(&Architecture::triples, machine.out);
  if (!kernel.arch().empty() && arch != kernel.arch()) facts["foreign_arch"] = arch;
  return facts;
}

std::string advice_for(Variables facts) {
  const auto is_shown = [&](const KbuildAdvice::Sign& sign) {
    return matches_shell_pattern(facts[sign.fact], sign.pattern);
  };
  std::string text = std::ranges::find_if(kbuild_advice(), [&](const KbuildAdvice& advice) {
                       return std::ranges::all_of(advice.signs, is_shown);
                     })->text;
  for (const auto& [name, value] : facts)
    text = replace_all(text, fmt::format("${{{}}}", name), value);
  return text;
}

// Whether the error is that of a compiler which does not suit the kernel. A flag that the user has
// added is no such reason, nor is a plugin that the tree lacks.
bool is_refusal(const std::string& cause, const Variables& variables) {
  for (const char* name : {"KCFLAGS", "KCPPFLAGS"}) {
    for (const auto& flag : words(make_value(variables, name))) {
      if (contains(cause, "'" + flag + "'")) return false;
    }
  }
  if (contains(cause, "plugin")) return !contains(cause, "No such file");
  // Until Linux 4.2, each major version of gcc needed a header of its own.
  if (matches_shell_pattern(cause, "*compiler-gcc[0-9]*.h: No such file*")) return true;
  // The last few are the kernel's own complaints, from its Makefiles and its compiler.h.
  return contains_any(lower_case(cause),
                      {"unrecognized command", "unrecognized argument", "unknown argument",
                       "unknown warning option", "unsupported option", "bad value", "--param",
                       " is too old", "compiler lacks", "non-retpoline compiler",
                       "supported by the compiler", "supported by compiler"});
}

}  // namespace

const std::vector<KbuildAdvice>& kbuild_advice() {
  constexpr const char* kToolsAdvice =
      "the tree's own tools are missing or were built for another machine; install its kbuild "
      "package, or run 'make -C ${kernel_objects} modules_prepare' here";
  static const std::vector<KbuildAdvice> table = {
      {{{"make_ending", "missing"}}, "install make"},
      {{{"make_ending", "late"}}, "see why the build hangs, or raise --timeout"},
      {{{"errors", "*No space left*"}}, "free some space, or point TMPDIR elsewhere"},
      {{{"cause", "*Permission denied*"}}, "make that file readable to this user"},
      {{{"has_modules", "n"}}, "build the kernel with CONFIG_MODULES=y"},
      {{{"cc_kind", "missing"}},
       "the compiler '${cc}' is not installed; install it, or name another as CC=..."},
      {{{"cc_kind", "gcc"}, {"foreign_arch", "?*"}},
       "the kernel is for ${kernel_arch} and '${cc}' builds for ${foreign_arch}; pass "
       "ARCH=${kernel_arch} CROSS_COMPILE=${cross_prefix}, with that cross compiler installed"},
      {{{"cc_kind", "gcc"}, {"configured_for", "clang"}},
       "the kernel is configured for clang; pass LLVM=1 or CC=clang"},
      {{{"cc_kind", "clang"}, {"configured_for", "gcc"}},
       "the kernel is configured for gcc, and clang refuses gcc's flags; pass CC=gcc, and no LLVM"},
      {{{"cause", "*scripts/*"}}, kToolsAdvice},
      {{{"cause", "*tools/*"}}, kToolsAdvice},
      {{{"cause", "*plugin*"}},
       "its gcc plugins need the very gcc that built them; pass it as CC=..."},
      {{{"errors", "*arch/*Makefile*"}, {"cause", "*No such file*"}},
       "ARCH, on the command line or in the environment, must suit this ${kernel_arch} kernel"},
      {{{"cause", "*unrecognized command*"}},
       "unless that flag comes from KCFLAGS, pass the compiler that built the kernel as CC=..."},
      {{}, "check that the tree is complete, and that ARCH, CC and KCFLAGS suit it"}};
  return table;
}

const Strings& suspect_variables() {
  static const Strings names = {"ARCH", "CROSS_COMPILE", "KCFLAGS", "KCPPFLAGS"};
  return names;
}

std::string origins_of_suspects(const Variables& variables) {
  std::string message;
  for (const auto& name : suspect_variables()) {
    if (variables.contains(name)) {
      message += fmt::format("{}={} comes from the command line, or from 'make' in a TOML file\n",
                             name, variables.at(name));
    } else if (!get_env(name).empty()) {
      message += fmt::format("{}={} comes from the environment\n", name, get_env(name));
    }
  }
  return message;
}

KbuildFailure diagnose_kbuild_failure(const Finished& make, const std::string& command,
                                      const std::string& cc, const Variables& variables,
                                      const Kernel& kernel, Context& context) {
  const std::string cause = make.exited() ? first_error(make.err) : "make " + make.trouble;
  std::string message =
      fmt::format("Kbuild cannot compile an empty file for {}: {}\n", kernel.release, cause);
  message += origins_of_suspects(variables);
  if (!cc.empty()) message += fmt::format("compiler: {}\n", cc);
  if (const std::string built = kernel.option("CONFIG_CC_VERSION_TEXT"); !built.empty()) {
    message += fmt::format("the kernel was built with: {}\n", built);
  }
  Variables facts = facts_of(make, cause, cc, kernel, context);
  KbuildFailure failure(broken("{}fix: {}\ncommand: {}", message, advice_for(facts), command));
  failure.cc = cc;
  failure.cause = cause;
  failure.is_compiler_missing = facts["cc_kind"] == "missing";
  // A compiler for another machine needs ARCH and CROSS_COMPILE, which only the user can give.
  const bool is_foreign = facts["cc_kind"] == "gcc" && !facts["foreign_arch"].empty();
  failure.is_compilers_fault = make.exited() && (failure.is_compiler_missing ||
                                                 (!is_foreign && is_refusal(cause, variables)));
  return failure;
}

}  // namespace kfeat
