#include "target/toolchain/compiler_choice.hpp"

#include "base/support/record.hpp"
#include "target/toolchain/diagnosis.hpp"
#include "target/toolchain/installed_compilers.hpp"
#include "target/toolchain/kbuild_query.hpp"

namespace kfeat {
namespace {

// A compiler of another version may take all of the kernel's flags, and still fail on its headers.
constexpr const char* kTrialModule =
    "#include <linux/module.h>\n"
    "MODULE_LICENSE(\"GPL\");\n";

// Kbuild lets its command line override the configuration.
std::string option_in_force(const CompilerRequest& request, const std::string& name) {
  for (const Variables* given : {&request.variables, &request.unrecorded}) {
    if (given->contains(name)) return given->at(name);
  }
  return request.kernel.option(name);
}

// The first version outside parentheses, as in "gcc version 4.8.5 20150623 (Red Hat 4.8.5-44)" or
// "gcc (crosstool-NG 1.24.0) 8.3.0".
int major_in_banner(std::string_view banner) {
  ptrdiff_t depth = 0;
  for (const auto& word : words(banner)) {
    const auto major = parse_integer(word.substr(0, word.find('.')));
    if (depth == 0 && major && contains(word, ".")) return static_cast<int>(*major);
    depth += std::ranges::count(word, '(') - std::ranges::count(word, ')');
  }
  return 0;
}

CompilerKind compiler_that_built(const CompilerRequest& request) {
  CompilerKind kind{option_in_force(request, "CONFIG_CC_IS_CLANG") == "y"};
  const std::string version =
      option_in_force(request, kind.clang ? "CONFIG_CLANG_VERSION" : "CONFIG_GCC_VERSION");
  kind.major = static_cast<int>(parse_integer(version).value_or(0) / 10000);
  if (kind.major > 0) return kind;
  // Before Linux 4.18 the configuration does not tell.
  const std::string header =
      try_read(request.kernel.objects / "include/generated/compile.h").value_or("");
  for (const auto line : lines(header)) {
    const auto parts = split(line, '"');
    if (parts.size() >= 3 && contains(parts[0], "LINUX_COMPILER") &&
        contains(parts[1], "clang") == kind.clang)
      kind.major = major_in_banner(parts[1]);
  }
  return kind;
}

// A compiler that might be chosen, and what is known of it so far.
struct Contender {
  std::string cc;
  Variables variables;
  int major = 0;
  bool is_own = false;                   ///< Kbuild runs it when the user says nothing.
  std::optional<Toolchain> toolchain;    ///< Set if it compiles an empty file.
  std::optional<KbuildFailure> refusal;  ///< Set if it does not.
  std::string trouble;  ///< Its first error, in the empty file or in the trial module.
  /// A failure that says nothing about its version. The tree or the compiler may be damaged.
  std::optional<Error> fault;
};

// A choice as the cache keeps it. It holds while the same compilers are installed, and Kbuild gives
// the chosen one the same command.
struct StoredChoice {
  Variables variables;
  std::string reason;
  std::string cross_prefix;
  Strings installed;
  std::string identity;

  static auto fields(auto& s) {
    return std::tie(s.variables, s.reason, s.cross_prefix, s.installed, s.identity);
  }
};

class CompilerChooser {
 public:
  CompilerChooser(const CompilerRequest& request, Context& context)
      : request_(request),
        kernel_(request.kernel),
        context_(context),
        wanted_(compiler_that_built(request)),
        cross_prefix_(make_value(request.variables, "CROSS_COMPILE")) {}

  CompilerChoice choose() {
    Contender own{.variables = request_.variables, .is_own = true};
    // Kbuild never picks clang itself, so the usual name of clang stands for its own choice.
    if (wanted_.clang) {
      const std::string versioned = fmt::format("clang-{}", wanted_.major);
      own.variables = variables_for(find_programs(versioned).empty() ? "clang" : versioned);
    }
    Strings key = kbuild_key(kbuild_with(own.variables));
    key.emplace_back(request_.keep_kbuilds_own ? "compiler that works" : "compiler that fits");
    if (auto stored = recall(key)) return std::move(*stored);

    ask(own);
    if (own.toolchain && (wanted_.major == 0 || own.major == wanted_.major))
      return {own.variables, "", own.toolchain};
    if (cross_prefix_.empty()) cross_prefix_ = cross_prefix_in(own.cc);
    const Strings installed = installed_compilers(wanted_.clang, cross_prefix_);
    std::vector<Contender> contenders = in_order_of_fit(own, installed);
    CompilerChoice choice = try_in_turn(contenders);
    const StoredChoice stored{choice.variables, choice.reason, cross_prefix_, installed,
                              choice.toolchain.value_or(Toolchain()).identity};
    // A fault may pass, and the next run must then have the better compiler.
    if (std::ranges::none_of(contenders, [](const Contender& c) { return c.fault.has_value(); }))
      context_.cache.store(key, {inputs_of(own, installed), to_record(stored)});
    return choice;
  }

 private:
  Kbuild kbuild_with(const Variables& variables) const {
    return {kernel_, request_.ofed, variables, request_.unrecorded};
  }

  Variables variables_for(const std::string& cc) const {
    Variables variables = request_.variables;
    variables["CC"] = cc;
    if (wanted_.clang && option_in_force(request_, "CONFIG_LD_IS_LLD") == "y") {
      // LLVM names the rest of that clang's tools: by their suffix, or by their folder.
      const std::string suffix = cc.substr(cc.rfind("clang") + 5);
      variables["LLVM"] = !suffix.empty()     ? suffix
                          : contains(cc, "/") ? fs::path(cc).parent_path().string() + "/"
                                              : "1";
    }
    return variables;
  }

  std::optional<CompilerChoice> recall(const Strings& key) {
    const auto entry = context_.cache.load(key);
    if (!entry) return std::nullopt;
    const auto stored = from_record<StoredChoice>(entry->value);
    if (stored.installed != installed_compilers(wanted_.clang, stored.cross_prefix))
      return std::nullopt;
    Contender chosen{.variables = stored.variables};
    ask(chosen);
    if (!chosen.toolchain || chosen.toolchain->identity != stored.identity) return std::nullopt;
    return CompilerChoice{stored.variables, stored.reason, chosen.toolchain};
  }

  // What decides the fate of the compilers that were passed over.
  Inputs inputs_of(const Contender& own, const Strings& installed) const {
    Inputs inputs;
    for (const auto& word : words(own.cc)) inputs.program(word);
    for (const auto& word : installed) {
      for (const auto& path : find_programs(word)) inputs.stamp(path);
    }
    inputs.content(kconfig_file(kernel_.objects));
    for (const char* name : {"Makefile", ".kernelvariables", "include/generated/compile.h"})
      inputs.optional_content(kernel_.objects / name);
    return inputs;
  }

  // Has Kbuild compile an empty file. If its own compiler fails for another reason than its
  // version, the choice ends, since another that happened to get past the fault would hide it.
  void ask(Contender& contender) {
    try {
      contender.toolchain = ask_kbuild(kbuild_with(contender.variables), kernel_, context_);
      contender.major = contender.toolchain->major;
      if (contender.is_own) contender.cc = join(contender.toolchain->compiler, " ");
    } catch (const KbuildFailure& failure) {
      if (!failure.is_compilers_fault) throw;
      contender.refusal = failure;
      contender.trouble = failure.is_compiler_missing ? "it is not installed" : failure.cause;
      if (contender.is_own) contender.cc = failure.cc;
    }
  }

  // The first error in the trial module; empty if it compiles. The OFED is left out, so that its
  // faults are not laid on the compiler.
  std::string error_in_module(const Contender& contender) {
    context_.on_cache_miss();
    const fs::path folder = context_.scratch().make_folder();
    const Kbuild kbuild(kernel_, std::nullopt, contender.variables, request_.unrecorded);
    const Finished made = context_.runner.run(kbuild.prepare(folder, kTrialModule, ".o", ""));
    if (made.ok()) return "";
    std::string cause = made.exited()
                            ? replace_all(first_error(made.err), folder.string() + "/", "")
                            : "make " + made.trouble;
    // Only an error at a line of C says something about the compiler's version.
    if (!matches_shell_pattern(cause, "*.[ch]:[0-9]*error:*") ||
        (contains(cause, "fatal error:") && !matches_shell_pattern(cause, "*compiler-gcc[0-9]*"))) {
      throw broken(
          "Kbuild cannot compile a module for {}: {}\ncompiler: {}\nfix: check that the tree is "
          "complete, and that this machine has memory and disk to spare",
          kernel_.release, cause, contender.cc);
    }
    return cause;
  }

  // Kbuild's own compiler and the installed ones, the first to try first.
  std::vector<Contender> in_order_of_fit(const Contender& own, const Strings& installed) {
    Strings versions(installed.size());
    for (size_t i = 0; i < installed.size(); ++i) {
      context_.runner.submit({.argv = {installed[i], "-dumpversion"}, .env = tool_environment("")},
                             [&versions, i](const Finished& run) { versions[i] = run.out; });
    }
    context_.runner.wait();
    std::vector<Contender> contenders = {own};
    const auto major_of = [&](size_t i) { return major_in_banner(first_line(versions[i]) + "."); };
    for (size_t i = 0; i < installed.size(); ++i) {
      if (has(words(own.cc), installed[i])) contenders[0].major = major_of(i);
    }
    // Several names may lead to one compiler, and ccache's links lead all of them to one program.
    std::set<std::pair<fs::path, int>> seen;
    const auto own_programs = find_programs(own.cc);
    for (size_t i = 0; i < installed.size(); ++i) {
      const int major = major_of(i);
      const auto programs = find_programs(installed[i]);
      if (major == 0 || programs.empty()) continue;
      has_wanted_ = has_wanted_ || major == wanted_.major;
      if (installed[i] == "gcc") system_major_ = major;
      const bool is_own = !own_programs.empty() && same_file(programs[0], own_programs[0]) &&
                          major == contenders[0].major;
      if (!is_own && seen.emplace(real_path(programs[0]), major).second)
        contenders.push_back({installed[i], variables_for(installed[i]), major});
    }
    // Of two that are as near, the newer is the likelier to know the kernel's flags.
    std::ranges::stable_sort(contenders, {}, [&](const Contender& contender) {
      const bool is_first = contender.is_own && (request_.keep_kbuilds_own || contender.refusal);
      const int distance = wanted_.major == 0 ? 0 : std::abs(contender.major - wanted_.major);
      return std::tuple(!is_first, distance, !contender.is_own, -contender.major);
    });
    return contenders;
  }

  void put_to_trial(Contender& contender) {
    try {
      if (!contender.is_own) ask(contender);
      // If the headers fail under the version that built them, the probes report the tree's fault.
      if (contender.toolchain && contender.major != wanted_.major)
        contender.trouble = error_in_module(contender);
    } catch (const Error& error) {
      // A damaged compiler that nobody asked for must not stop one that works.
      if (contender.is_own) throw;
      contender.fault = error;
      contender.trouble = first_line(error.what());
    }
  }

  CompilerChoice try_in_turn(std::vector<Contender>& contenders) {
    for (auto& contender : contenders) {
      put_to_trial(contender);
      if (contender.trouble.empty())
        return {contender.variables, reason_for(contender, contenders), contender.toolchain};
    }
    // A warning that the kernel makes an error stops a build, but decides no probe.
    for (const auto& contender : contenders) {
      if (contender.toolchain && contains(contender.trouble, "[-Werror"))
        return {contender.variables, reason_for(contender, contenders), contender.toolchain};
    }
    refuse(contenders);
  }

  std::string advice() const {
    return advice_to_install(wanted_, kernel_, cross_prefix_, system_major_);
  }

  std::string reason_for(const Contender& chosen, const std::vector<Contender>& contenders) const {
    const Contender& own = *std::ranges::find_if(contenders, &Contender::is_own);
    const bool is_flawless = chosen.trouble.empty();
    if (chosen.is_own && request_.keep_kbuilds_own && is_flawless) return "";
    const auto shown = [&](const Contender& contender) {
      return contender.major == 0
                 ? contender.cc
                 : fmt::format("{} ({})", contender.cc,
                               CompilerKind{wanted_.clang, contender.major}.text());
    };
    std::string text = fmt::format("using {} for {}", shown(chosen), kernel_.release);
    if (chosen.major == wanted_.major) {
      text += fmt::format(", which {} built", wanted_.text());
    } else if (wanted_.major > 0) {
      text += fmt::format(", as the nearest that works to the {} that built it", wanted_.text());
    }
    if (!chosen.is_own) {
      text += fmt::format("; Kbuild would run {}", shown(own));
      if (!own.trouble.empty()) text += ", which fails: " + own.trouble;
    }
    for (const auto& other : contenders) {
      if (&other != &chosen && !other.is_own && !other.trouble.empty())
        text += fmt::format("\n{} fails: {}", shown(other), other.trouble);
    }
    if (!is_flawless) text += "\nit answers the probes, but builds no module: " + chosen.trouble;
    if (wanted_.major > 0 && chosen.major != wanted_.major && !has_wanted_)
      text += fmt::format("\nfor {}, {}", wanted_.text(), advice());
    return text;
  }

  [[noreturn]] void refuse(const std::vector<Contender>& contenders) const {
    for (const auto& contender : contenders) {
      if (contender.fault) throw Error(*contender.fault);
    }
    // With the right version at hand, or none known, no package would help.
    for (const auto& contender : contenders) {
      if (contender.refusal && (wanted_.major == 0 || contender.major == wanted_.major))
        throw KbuildFailure(*contender.refusal);
    }
    std::string tried;
    for (const auto& contender : contenders)
      tried += fmt::format("{}: {}\n", contender.cc, contender.trouble);
    if (wanted_.major == 0) {
      throw broken(
          "no installed compiler can compile a module for {}\n{}fix: check that the tree is "
          "complete, and pass the compiler that built it as CC=...",
          kernel_.release, tried);
    }
    const bool fails_in_headers = std::ranges::any_of(
        contenders, [](const Contender& contender) { return contender.toolchain.has_value(); });
    throw broken("no installed compiler can compile a module for {}, which {} built\n{}{}fix: {}{}",
                 kernel_.release, wanted_.text(), tried, origins_of_suspects(request_.variables),
                 advice(),
                 fails_in_headers ? "\nif that compiler fails too, the tree is damaged" : "");
  }

  const CompilerRequest& request_;
  const Kernel& kernel_;
  Context& context_;
  CompilerKind wanted_;
  std::string cross_prefix_;
  int system_major_ = 0;     ///< That of the program named gcc; 0 if there is none.
  bool has_wanted_ = false;  ///< Whether a compiler of the wanted version is installed.
};

}  // namespace

CompilerChoice choose_compiler(const CompilerRequest& request, Context& context) {
  if (request.variables.contains("CC") || request.variables.contains("LLVM") ||
      !get_env("LLVM").empty())
    return {request.variables};
  CompilerChoice choice = CompilerChooser(request, context).choose();
  if (!choice.reason.empty()) context.console.notice(choice.reason);
  return choice;
}

}  // namespace kfeat
