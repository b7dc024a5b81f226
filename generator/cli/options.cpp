#include "cli/options.hpp"

#include "base/binary/archive.hpp"
#include "base/process/shell.hpp"
#include "cli/project_file.hpp"
#include "engine/probe/catalogue.hpp"
#include "target/toolchain/kbuild.hpp"

namespace kfeat {
namespace {

fs::path default_cache_dir() {
  if (const std::string dir = get_env("KFEAT_CACHE_DIR"); !dir.empty()) return user_path(dir);
  if (const fs::path dir = get_env("XDG_CACHE_HOME"); dir.is_absolute()) return dir / "kfeat";
  const fs::path home = get_env("HOME");
  return home.empty() ? home : home / ".cache/kfeat";
}

}  // namespace

void ReposFlag::declare(Parser& parser) {
  parser.option("--repos", typed, "DIR",
                "Repositories for apt: and dnf: names, in place of the host's; may be repeated");
}

Strings ReposFlag::resolve() const {
  Strings sources;
  for (const auto& source : typed) append_new(sources, repos_source(source, fs::current_path()));
  return sources;
}

void TargetFlags::declare(Parser& parser) {
  parser.option("--with-linux", linux_trees, "DIR|RELEASE|PACKAGE...",
                "The kernel, also as apt:NAME or dnf:NAME (default: the running one)");
  parser.option("--with-linux-obj", options.linux_objects, "DIR",
                "Its object tree, if it was built with O=");
  parser.option("--with-o2ib", options.o2ib, "STACK",
                "auto (default), yes, kernel, no, or an OFED's folder or package");
  repos.declare(parser);
  parser.flag("--without-o2ib", without_o2ib, "The same as --with-o2ib=no");
  parser.flag("--o2ib-errata", options.o2ib_errata,
              "Accept an OFED built for another errata of the same minor release");
  parser.flag("--no-symvers", options.no_symvers, "Skip the probes that need Module.symvers");
  parser.option("--modules-root", options.modules_root, "DIR",
                "Where the target's modules are installed");
  parser.option("--sysroot", options.sysroot, "DIR",
                "The root of user space's headers and libraries");
  parser.arguments("VARIABLES", assignments,
                   "VAR=value for Kbuild: CC, LLVM, ARCH, CROSS_COMPILE, KCFLAGS, ...");
}

void TargetFlags::declare_for_many(Parser& parser) {
  parser.option("--with-o2ib", options.o2ib, "STACK", "Every target's RDMA stack");
  parser.flag("--without-o2ib", without_o2ib, "The same as --with-o2ib=no");
  parser.flag("--o2ib-errata", options.o2ib_errata,
              "Accept an OFED built for another errata of a target's minor release");
  parser.flag("--no-symvers", options.no_symvers, "Skip what needs Module.symvers");
  repos.declare(parser);
}

Strings TargetFlags::take_variables(const Strings& typed) {
  Strings rest;
  for (const auto& word : typed) {
    const size_t equals = word.find('=');
    const bool assigns = equals != std::string::npos && is_identifier(word.substr(0, equals)) &&
                         !path_exists(user_path(word));
    (assigns ? assignments : rest).push_back(word);
  }
  return rest;
}

TargetOptions TargetFlags::resolve() const {
  TargetOptions resolved = options;
  // Packages add up, whether each has its own --with-linux or they follow one. Other trees do not.
  Strings trees = linux_trees;
  Strings variables;
  for (const auto& word : assignments) {
    const bool assigns = is_identifier(word.substr(0, word.find('=')));
    if (is_package(word) && !trees.empty() && !assigns) {
      trees.push_back(word);
    } else {
      variables.push_back(word);
    }
  }
  const bool packages = std::ranges::all_of(trees, [](const auto& t) { return is_package(t); });
  resolved.linux_tree = packages ? join(trees, ",") : trees.back();
  resolved.repos = repos.resolve();
  if (resolved.o2ib.empty()) resolved.o2ib = "auto";
  if (without_o2ib && resolved.o2ib != "auto" && resolved.o2ib != "no") {
    throw bad_input("--without-o2ib contradicts --with-o2ib={}", resolved.o2ib);
  }
  if (without_o2ib) resolved.o2ib = "no";
  resolved.o2ib_errata = options.o2ib_errata || !get_env(kErrataVariable).empty();
  resolved.keep_kbuilds_compiler = true;
  resolved.make = parse_make_variables(variables);
  Variables defaults = project_make_variables();
  for (const auto& [name, value] : outer_make_variables(current_environment())) {
    if (resolved.make.contains(name)) continue;
    const bool recorded = has(toolchain_variables(), name) || defaults.contains(name);
    (recorded ? resolved.make : resolved.unrecorded_make)[name] = value;
  }
  resolved.make.merge(defaults);
  return resolved;
}

TargetOptions TargetFlags::resolve_for(const Probes& probes) const {
  TargetOptions resolved = resolve();
  resolved.user_space_only = !needs_kernel(probes) && resolved.linux_tree.empty() &&
                             (resolved.o2ib == "auto" || resolved.o2ib == "no");
  return resolved;
}

void ProbeFlags::declare(Parser& parser) {
  parser.option("--probes", packs, "PACK|FILE|DIR", "What to ask; may be repeated (default: o2ib)");
}

Strings ProbeFlags::names() const {
  return packs.empty() ? Strings{"o2ib"} : packs;
}

Probes ProbeFlags::load(Console& console) const {
  return load_probes(names(), &console);
}

void RunFlags::declare(Parser& parser, const std::string& timed) {
  parser.option("--engine", engine, "fast|kbuild",
                "kbuild builds each probe alone: slow, and the reference");
  parser.option("-j,--jobs", options.jobs, "N",
                "Compilers at once (default: make's limit, or one a processor)");
  parser.option("--timeout", options.timeout, "SECONDS",
                fmt::format("The most that {} may take (default: {})", timed, options.timeout));
  parser.option("--cache-dir", cache_dir, "DIR", "The cache (default: ~/.cache/kfeat)");
  parser.option("--cache-size", cache_mebibytes, "MIB", "Its size limit (default: 256)");
  parser.flag("--no-cache", no_cache, "Neither read nor write the cache");
}

ContextOptions RunFlags::resolve() const {
  ContextOptions resolved = options;
  if (!no_cache)
    resolved.cache_dir = cache_dir.empty() ? default_cache_dir() : user_path(cache_dir);
  resolved.cache_bytes = static_cast<uintmax_t>(cache_mebibytes) << 20;
  return resolved;
}

std::unique_ptr<Context> RunFlags::open(Console& console) const {
  auto context = std::make_unique<Context>(resolve(), console);
  if (console.verbose) {
    context->runner.on_start = [&console](const Command& command) {
      console.trace("+ " + first_line(shell_join(command.argv)));
    };
  }
  return context;
}

EngineKind RunFlags::engine_kind() const {
  if (engine != "fast" && engine != "kbuild")
    throw bad_input("--engine: '{}' is neither fast nor kbuild", engine);
  return engine == "fast" ? EngineKind::fast : EngineKind::kbuild;
}

}  // namespace kfeat
