#include "verify/loader.hpp"

#include "base/binary/elf.hpp"
#include "base/ctext/tokens.hpp"
#include "base/process/shell.hpp"
#include "base/support/record.hpp"
#include "target/compile/compiler.hpp"
#include "target/compile/header_dependencies.hpp"
#include "target/toolchain/flags.hpp"
#include "target/trees/release_order.hpp"

namespace kfeat {
namespace {

constexpr std::string_view kLoaderIncludes =
    "#define INCLUDE_VERMAGIC\n#include <linux/module.h>\n#include <linux/percpu.h>\n"
    "#include <linux/vermagic.h>\n";

// Leaves a name in the preprocessed text if the headers have the macro. Its first spelling,
// EXPORT_SYMBOL_GPL_FOR_MODULES, proves nothing: Linux 6.12's updates have it without the rule.
constexpr std::string_view kModuleNamespacesTest =
    "#ifdef EXPORT_SYMBOL_FOR_MODULES\nkfeat_module_namespaces\n#endif\n";

// What the target's headers say about its loader.
struct LoaderHeaders {
  std::string vermagic;
  Strings names;  // Those that the headers have, of the names that came with a rule.
  std::optional<uint64_t> module_size;
  std::optional<uint64_t> percpu_reserve;

  static auto fields(auto& h) {
    return std::tie(h.vermagic, h.names, h.module_size, h.percpu_reserve);
  }
};

LoaderHeaders preprocess_headers(const Toolchain& toolchain, Context& context) {
  Strings arguments = without_unwanted_flags(toolchain.flags);
  append(arguments, {"-E", "-P", "-x", "c", "-"});
  Command command = compiler_command(toolchain, arguments);
  constexpr std::string_view kMarker = "kfeat_vermagic";
  command.input =
      fmt::format("{}{}{} VERMAGIC_STRING\n", kLoaderIncludes, kModuleNamespacesTest, kMarker);
  const Finished run = context.runner.run(command);
  const size_t at = run.out.rfind(kMarker);
  if (!run.ok() || at == std::string::npos) {
    throw broken(
        "cannot tell the target's vermagic: the compiler {}: {}\n"
        "fix: repair or reinstall the headers\ncommand: {}",
        run.status(), first_error(run.err), shell_join(command.argv));
  }
  LoaderHeaders headers;
  for (const auto token : c_tokens(std::string_view(run.out).substr(at + kMarker.size()))) {
    if (!token.starts_with('"'))
      throw broken("cannot tell the target's vermagic: '{}' is no string", token);
    headers.vermagic += token.substr(1, token.size() - 2);
  }
  const Tokens tokens = c_tokens(run.out);
  for (const char* name : {"module_memory", "using_gplonly_symbols", "mod_plt_sec",
                           "ftrace_trampolines", "btf_base_data", "kfeat_module_namespaces"}) {
    if (has(tokens, name)) headers.names.emplace_back(name);
  }
  return headers;
}

// Fills in the sizes, and gives the files that the compiler read. If it fails, the sizes stay
// unknown, which matters only to the rules that need them.
std::optional<Strings> measure_sizes(const Toolchain& toolchain, LoaderHeaders& headers,
                                     Context& context) {
  const std::string source = std::string(kLoaderIncludes) + R"(
#ifndef PERCPU_MODULE_RESERVE
#define PERCPU_MODULE_RESERVE 0
#endif
const unsigned long long kfeat_sizes[] __attribute__((used, section(".kfeat_sizes"))) = {
  sizeof(struct module), PERCPU_MODULE_RESERVE};
)";
  std::optional<Strings> files;
  const auto read_sizes = [&](const Compiled& compiled) {
    if (!compiled.diagnostics.errors.empty() || !is_file(compiled.output)) return;
    const ElfFile object(read_file(compiled.output), "the compiler's output");
    const std::string_view sizes = object.section(".kfeat_sizes").value_or("");
    if (sizes.size() < 16) return;
    headers.module_size = object.number(sizes.substr(0, 8));
    if (const uint64_t reserve = object.number(sizes.substr(8, 8)); reserve != 0)
      headers.percpu_reserve = reserve;
    files = compiled.dependencies;
  };
  Compiler compiler(toolchain, nullptr, context);
  compiler.submit({.source = source}, read_sizes, [] {});
  context.runner.wait();
  return files;
}

LoaderHeaders read_loader_headers(const Toolchain& toolchain, Context& context) {
  const Strings key = {"loader", toolchain.identity};
  if (const auto stored = context.cache.load(key)) return from_record<LoaderHeaders>(stored->value);
  LoaderHeaders headers = preprocess_headers(toolchain, context);
  const auto files = measure_sizes(toolchain, headers, context);
  if (!files || !context.cache.enabled()) return headers;
  DependencyFinder finder(toolchain, context.cache);
  HeaderDependencies dependencies;
  finder.add_files(dependencies, *files);
  if (!dependencies.unknown)
    context.cache.store(key, {finder.all_inputs(dependencies), to_record(headers)});
  return headers;
}

Rule opposite(Rule rule) {
  if (rule == Rule::unknown) return rule;
  return rule == Rule::present ? Rule::absent : Rule::present;
}

}  // namespace

bool Loader::is_at_least(const char* version) const {
  return compare_as_rpm(kernel.release, version) >= 0;
}

std::string Loader::rebuild_advice() const {
  return fmt::format("rebuild the module against {}", kernel.objects.string());
}

RhelVersion rhel_version(const Kernel& kernel) {
  const Strings text =
      words(try_read(kernel.objects / "include/generated/uapi/linux/version.h").value_or(""));
  const auto number = [&](const char* macro) {
    const auto at = std::ranges::find(text, macro);
    return text.end() - at < 2 ? 0 : static_cast<int>(parse_integer(at[1]).value_or(0));
  };
  return {number("RHEL_MAJOR"), number("RHEL_MINOR")};
}

Loader inspect_loader(Target& target, Context& context) {
  if (const std::string& doubt = target.kernel().other_release; !doubt.empty()) {
    throw broken("cannot tell whether a module loads: {}\nfix: install the kernel's own headers",
                 doubt);
  }
  const LoaderHeaders headers = read_loader_headers(target.toolchain(), context);
  Loader loader{target.kernel(), headers.vermagic, headers.module_size, headers.percpu_reserve};
  const Kernel& kernel = loader.kernel;

  // Each of these names entered the headers together with the rule, upstream and in RHEL.
  loader.checks_module_size = has(headers.names, "module_memory");
  loader.inherits_taint = has(headers.names, "using_gplonly_symbols");
  loader.needs_plt_sections = kernel.arch() == "arm64" && has(headers.names, "mod_plt_sec");
  loader.needs_ftrace_trampoline = loader.needs_plt_sections &&
                                   has(headers.names, "ftrace_trampolines") &&
                                   kernel.enabled("CONFIG_DYNAMIC_FTRACE");
  loader.relocates_btf = has(headers.names, "btf_base_data");
  loader.has_module_namespaces =
      loader.is_at_least("6.16") || has(headers.names, "kfeat_module_namespaces");
  loader.has_pkcs7_signatures =
      kernel.enabled("CONFIG_MODULE_SIG") && kernel.enabled("CONFIG_SYSTEM_DATA_VERIFICATION");

  // The other rules leave no trace in the headers. RHEL 7.9 and 8.10 are the last of their lines,
  // so what their loaders lack, the earlier minor releases lack too.
  const RhelVersion rhel = rhel_version(kernel);
  const bool old_rhel = rhel.major > 0 && rhel.major <= 8;
  const auto since = [&](const char* version, Rule otherwise) {
    return loader.is_at_least(version) ? Rule::present : otherwise;
  };
  const Rule not_in_old_rhel = old_rhel ? Rule::absent : Rule::unknown;
  const Rule in_rhel_7_9 = rhel.major == 7 && rhel.minor == 9 ? Rule::present : Rule::unknown;
  loader.checks_section_table = since("5.12", not_in_old_rhel);
  loader.refuses_writable_code =
      kernel.enabled("CONFIG_STRICT_MODULE_RWX") ? since("5.8", not_in_old_rhel) : Rule::absent;
  loader.refuses_unknown_signature_type = opposite(since("5.4", not_in_old_rhel));
  loader.refuses_unsupported_livepatch = since("4.7", in_rhel_7_9);
  loader.refuses_filled_relocation = since("4.15", in_rhel_7_9);
  loader.refuses_plt32 = opposite(since("4.16", in_rhel_7_9));
  // Relative jump labels are made of that relocation.
  loader.refuses_pc64 = kernel.enabled("CONFIG_HAVE_ARCH_JUMP_LABEL_RELATIVE")
                            ? Rule::absent
                            : opposite(since("4.20", not_in_old_rhel));
  return loader;
}

}  // namespace kfeat
