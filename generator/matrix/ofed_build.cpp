#include "matrix/ofed_build.hpp"

#include "base/process/signals.hpp"
#include "base/support/hash.hpp"
#include "base/support/resources.hpp"
#include "drift/source/build_log.hpp"
#include "drift/source/real_build.hpp"
#include "matrix/matrix.hpp"
#include "matrix/user_command.hpp"
#include "target/compile/diagnostics.hpp"
#include "target/packages/packages.hpp"
#include "target/packages/unpacked.hpp"
#include "target/trees/release_order.hpp"

namespace kfeat {
namespace {

// A cache entry holds either the built tree, or these two files.
constexpr const char* kRefusalFile = "refusal.txt";
constexpr const char* kRefusalLog = "log.txt";
constexpr int kExcludedByDkms = 77;

// Digests of files by their content and their names, wherever their folders lie.
class TreeDigest {
 public:
  explicit TreeDigest(const Cache& cache) {
    if (cache.enabled()) seen_.insert(real_path(cache.root()));
  }

  // Links are followed, since Ubuntu's kernels are made of them. No folder is read twice.
  void add(const fs::path& path, const fs::path& name) {
    check_interrupt();
    if (is_file(path)) return append(parts, {name, digest(read_file(path))});
    const fs::path real = real_path(path);
    if (!is_folder(path) || name.filename() == ".git" || is_file(path / kCellsMarker) ||
        is_within(real_path(path.parent_path()), real) || !seen_.insert(real).second)
      return;
    for (const auto& entry : list_folder(path)) add(entry, name / entry.filename());
  }

  Strings parts;

 private:
  std::set<fs::path> seen_;
};

// No time and no inode counts, so that a new container finds the builds of a cache that is
// restored.
Strings ofed_build_key(const fs::path& source, Target& target, Context& context) {
  const Toolchain& toolchain = target.toolchain();
  const Kernel& kernel = target.kernel();
  TreeDigest files(context.cache);
  files.add(source, "ofed");
  for (const auto& folder : toolchain.include_dirs) files.add(folder, "include");
  for (const char* name : {".config", "include/config/auto.conf", "Module.symvers"})
    files.add(kernel.objects / name, name);
  for (const auto& word : toolchain.compiler) {
    if (const auto found = find_programs(word); !found.empty()) files.add(found[0], "compiler");
  }
  std::string flags = replace_all(join(toolchain.flags, " "), kernel.objects.native(), "OBJECTS");
  flags = replace_all(flags, toolchain.source_tree.native(), "SOURCE");
  return {"ofed",
          Ofed::open(source).version,
          kernel.release,
          digest_of(files.parts),
          toolchain.banner,
          flags,
          digest_of(assignments(target.kbuild().variables()))};
}

// What `uname -m` prints under the kernel.
std::string machine_of(const Kernel& kernel) {
  const auto found = std::ranges::find(architectures(), kernel.arch(), &Architecture::name);
  if (found == architectures().end()) return "";
  return replace_all(split(found->cross_prefix, '-')[0], "powerpc", "ppc");
}

// The line in which the shell or make says that it cannot start a program; empty if there is none.
std::string missing_tool_in(std::string_view output) {
  for (const auto line : lines(output)) {
    if (line.ends_with(": not found") || line.ends_with("ommand not found") ||
        line.ends_with("] Error 127") || line.ends_with("] Error 126") ||
        (line.starts_with("make") && line.ends_with(": No such file or directory")))
      return std::string(line);
  }
  return "";
}

// The last words of a script that stops since it does not support the kernel; else empty.
std::string stated_refusal_in(std::string_view output) {
  constexpr size_t kLastLines = 3;
  const auto all = lines(trim(output));
  for (size_t i = all.size(); i > 0 && all.size() - i < kLastLines; --i) {
    const std::string line = lower_case(std::string(all[i - 1]));
    const bool refuses = contains(line, "exiting...") ||
                         (contains(line, "kernel") && contains(line, "support") &&
                          !contains_any(line, {"warning", "checking", "parameter", "option"}));
    if (refuses && !line.starts_with("$ ")) return std::string(trim(all[i - 1]));
  }
  return "";
}

// One run of an OFED's scripts, in the context's temporary folder.
class OfedBuilder {
 public:
  OfedBuilder(const fs::path& source, Target& target, Context& context,
              const std::function<void(std::string_view)>& log)
      : source_(source),
        target_(target),
        context_(context),
        log_(log),
        home_(real_path(context.scratch().make_folder())),
        tree_(home_ / "ofed") {
    const ProjectCopy copy(source, context.scratch().make_folder(),
                           {real_path(context.cache.root()), context.scratch().path()}, {});
    // The path must be short: Kbuild names each of a module's hundreds of objects in one command.
    fs::rename(copy.folder(), tree_);
    fs::create_directory_symlink(tree_, copy.folder());
  }
  OfedBuilder(const OfedBuilder&) = delete;
  OfedBuilder& operator=(const OfedBuilder&) = delete;
  // A build takes hundreds of megabytes, which a run of many builds must not pile up.
  ~OfedBuilder() {
    std::error_code ignored;
    fs::remove_all(home_, ignored);
  }

  // Leaves the built tree or the refusal in `entry`.
  void run(const fs::path& entry) {
    write_file(home_ / "ofed_build.sh", resource("generator/matrix/ofed_build.sh"));
    const auto environment = std::make_shared<Variables>(make_environment());
    for (const std::string step : {"check", "configure", "build"}) {
      const Finished run = run_step(step, environment);
      output_ += run.out;
      refuse_faults(run, step);
      if (run.ok()) continue;
      write_file(entry / kRefusalFile, refusal_in(run, step));
      return write_file(entry / kRefusalLog, output_);
    }
    keep_tree(entry);
  }

 private:
  Variables make_environment() const {
    // An OFED finds the source half of a kernel beside its `build`, as in /lib/modules.
    const Kernel& kernel = target_.kernel();
    const fs::path modules = home_ / "lib/modules" / kernel.release;
    fs::create_directories(modules);
    fs::create_directory_symlink(kernel.objects, modules / "build");
    fs::create_directory_symlink(target_.toolchain().source_tree, modules / "source");

    // The OFED would obey these, and the cache would not know of them.
    const Strings steering = words(
        "CC CFLAGS CPPFLAGS LDFLAGS EXTRA_CFLAGS MAKE KSRC_OBJ LINUX_SRC LINUX_OBJ "
        "WITH_MAKE_PARAMS SKIP_AUTOCONF configure_options");
    Variables env = *tool_environment(home_);
    std::erase_if(env, [&](const auto& entry) {
      return has(steering, entry.first) || entry.first.starts_with("CONFIG_");
    });
    Variables variables = target_.kbuild().variables();
    if (!is_file(kernel.objects / "Module.symvers")) variables["KBUILD_MODPOST_WARN"] = "1";
    for (const auto& [name, value] : variables) {
      if (is_identifier(name)) env[name] = value;
    }
    env["MAKEFLAGS"] = makeflags_for(assignments(variables), context_.runner.jobs());
    env["kernelver"] = kernel.release;
    env["kernel_source_dir"] = modules / "build";
    env["arch"] = machine_of(kernel);
    env["dkms_tree"] = env["source_tree"] = home_ / "dkms";
    env["parallel_jobs"] = std::to_string(context_.runner.jobs());
    return env;
  }

  std::string without_copy(std::string_view text) const {
    return replace_all(text, tree_.native() + "/", "");
  }

  Finished run_step(const std::string& step, const std::shared_ptr<Variables>& environment) {
    Command command{{"sh", "-c", R"(exec bash "$0" "$1" 2>&1)", home_ / "ofed_build.sh", step},
                    tree_,
                    environment};
    command.on_output = [&](std::string_view text) { log_(without_copy(text)); };
    Finished run = context_.runner.run(std::move(command));
    run.out = replace_all(without_copy(run.out), home_.native(), "$TMPDIR");
    return run;
  }

  // An OFED's configure takes a killed compiler for a "no" and goes on, so its own logs are read
  // too, and even after a success.
  void refuse_faults(const Finished& run, const std::string& step) const {
    constexpr int kFirstSignalStatus = 129;
    constexpr uintmax_t kNearlyFull = uintmax_t{16} << 20;
    std::string fault = run.exited() ? machine_fault_in(run.out) : run.trouble;
    if (fault.empty() && run.code >= kFirstSignalStatus && run.code < kFirstSignalStatus + 32)
      fault = "it " + run.status();
    for (const auto& entry :
         fs::recursive_directory_iterator(tree_, fs::directory_options::skip_permission_denied)) {
      if (fault.empty() && entry.path().extension() == ".log" && is_file(entry) &&
          !path_exists(source_ / entry.path().lexically_relative(tree_)))
        fault = machine_fault_in(read_file(entry));
    }
    if (fault.empty() && fs::space(home_).available < kNearlyFull) fault = "the disk is full";
    if (fault.empty()) return;
    throw broken(
        "the OFED's {} did not run to its end: {}\nfix: see whether memory or the disk under "
        "TMPDIR "
        "is full, or raise the timeout",
        step, without_copy(fault));
  }

  // Only a failure that is known to be the OFED's own is a refusal. Any other is thrown.
  std::string refusal_in(const Finished& run, const std::string& step) {
    const std::string lead = "the OFED does not support " + target_.kernel().release;
    if (step == "check" && run.code == kExcludedByDkms)
      return fmt::format("{}: {}", lead, lines(run.out).back());
    // Configure may have gone on without a program, and so have caused the errors of the build.
    if (const std::string tool = missing_tool_in(output_); !tool.empty()) {
      throw broken("the OFED's scripts lack a program: {}\nfix: install it", tool);
    }
    if (const std::string said = stated_refusal_in(run.out); !said.empty() && step != "check")
      return fmt::format("{}: it says \"{}\"", lead, said);
    const std::string error = step == "build" ? source_error_in(run.out) : "";
    if (error.empty()) {
      throw broken("the OFED's {} {}: {}", step == "check" ? "dkms.conf" : step, run.status(),
                   first_error(run.out));
    }
    return fmt::format("{}: its source does not build: {}", lead, error);
  }

  // The first error of the compiler or of modpost, once it is clear that the tree is not to blame.
  std::string source_error_in(std::string_view output) {
    const Diagnostics said = parse_diagnostics(output);
    const auto placed = std::ranges::find_if(said.errors, [](const Diagnostic& error) {
      return !error.file.empty() && contains(error.line, "error: ");
    });
    const Strings undefined = undefined_symbols_in(output);
    if (placed == said.errors.end() && undefined.empty()) return "";
    std::string damage = tree_damage_in(output, target_.toolchain().cwd, target_.toolchain());
    if (damage.empty()) {
      const fs::path folder = context_.scratch().make_folder();
      target_.kbuild().prepare(folder, "#include <linux/module.h>\nMODULE_LICENSE(\"GPL\");\n",
                               ".o", "");
      Command make = target_.kbuild().command(folder, "modules");
      if (!target_.uses_symvers()) make.argv.emplace_back("KBUILD_MODPOST_WARN=1");
      if (const Finished control = context_.runner.run(make); !control.ok())
        damage = "it builds no empty module either: " + first_error(control.err + control.trouble);
    }
    if (!damage.empty()) {
      throw broken(
          "the tree of {} is at fault, and not the OFED: {}\nfix: reinstall its headers, and check "
          "the make variables",
          target_.kernel().release, damage);
    }
    if (placed != said.errors.end()) return placed->line;
    target_.require_whole_symvers(undefined[0]);
    return "the kernel does not export " + undefined[0];
  }

  // Keeps what a devel package has: the headers, the records of configure, and Module.symvers.
  void keep_tree(const fs::path& entry) const {
    const Ofed built = Ofed::open(tree_);
    std::string defect = built.defect;
    if (!built.kernel.empty() && built.kernel != target_.kernel().release)
      defect = "it was built for " + built.kernel;
    if (defect.empty() && trim(try_read(built.symvers()).value_or("")).empty())
      defect = "it has no Module.symvers";
    if (!defect.empty())
      throw broken("the OFED's scripts succeeded, and left no tree that can be used: {}", defect);

    // The folder's name gives the version.
    const std::string name = "ofa_kernel-" + Ofed::open(source_).version;
    const fs::path tree = entry / (is_make_safe(name) && !contains(name, "/") ? name : "ofed");
    std::vector<fs::path> kept = built.include_dirs();
    kept.push_back(built.path / "debian/changelog");
    for (const auto& path : list_folder(built.path / "compat")) {
      if (path.extension() == ".h") kept.push_back(path);
    }
    for (const auto& path : list_folder(built.path)) {
      if (is_file(path) && !fs::is_symlink(path) && !has_suffix(path, ".ko") &&
          !has_suffix(path, ".o"))
        kept.push_back(path);
    }
    for (const auto& path : kept) {
      if (!is_within(path, built.path) || !path_exists(path)) continue;
      const fs::path place = tree / path.lexically_relative(built.path);
      fs::create_directories(place.parent_path());
      fs::copy(path, place, fs::copy_options::recursive | fs::copy_options::skip_existing);
    }
    // Reports name modules by these paths, and must be the same from run to run. They still need a
    // folder of their own, or modpost takes the OFED's ib_core for the kernel's.
    write_file(tree / "Module.symvers",
               replace_all(read_file(built.symvers()), tree_.native() + "/", "/ofed/"));
  }

  const fs::path& source_;
  Target& target_;
  Context& context_;
  const std::function<void(std::string_view)>& log_;
  fs::path home_;  // Holds the script, the links to the kernel, and the scripts' temporary files.
  fs::path tree_;  // The copy of the source.
  std::string output_;  // What all steps so far have printed.
};

// The OFEDs in a folder or in packages, whether built or not.
std::vector<Ofed> ofeds_named_by(const std::string& o2ib, Context& context) {
  const Strings packages = packages_in(o2ib);
  if (packages.empty()) {
    if (has(Strings{"auto", "yes", "no", "kernel"}, o2ib)) return {};
    return {Ofed::open(user_path(o2ib))};
  }
  std::vector<Ofed> found;
  for (const auto& tree : find_folders(unpacked(packages, context), [](const fs::path& dir) {
         return is_file(dir / "include/rdma/rdma_cm.h");
       }))
    found.push_back(Ofed::open(tree));
  return found;
}

}  // namespace

std::optional<fs::path> ofed_to_build(TargetOptions& options, Context& context) {
  options.look_up_names(context);
  download_packages(options.downloads, context);
  const std::vector<Ofed> ofeds = ofeds_named_by(options.o2ib, context);
  const auto source = std::ranges::find_if(ofeds, &Ofed::is_source);
  if (source == ofeds.end()) return std::nullopt;
  for (const auto& built : ofeds) {
    if (!built.defect.empty()) continue;
    TargetOptions plain = options;
    plain.o2ib = "no";
    const std::string release = Target(plain, context).kernel().release;
    if (built.kernel.empty() || built.kernel == release ||
        (options.o2ib_errata && are_errata_of_one_minor(built.kernel, release)))
      return std::nullopt;
  }
  return source->path;
}

OfedBuild build_ofed(const fs::path& source, Target& target, Context& context,
                     const std::function<void(std::string_view)>& log) {
  if (!is_file(target.kernel().objects / "Makefile")) {
    throw broken(
        "{} has no Makefile, which an OFED's scripts need\nfix: run 'make modules_prepare'",
        target.kernel().objects.string());
  }
  // Without the kernel's symbols, modpost would blame the OFED.
  if (target.uses_symvers()) target.kernel_symvers();
  bool is_new = false;
  const auto fill = [&](const fs::path& entry) {
    is_new = true;
    require_usable_tools(target);
    context.console.progress("building the OFED for " + target.kernel().release);
    log(fmt::format("building the OFED in {} for {}\n", source.string(), target.kernel().release));
    OfedBuilder(source, target, context, log).run(entry);
  };
  const fs::path entry =
      stored_folder(ofed_build_key(source, target, context), "the OFED is built", fill, context);
  if (!is_new) log(fmt::format("the OFED's build is in the cache: {}\n", entry.string()));
  const auto refusal = try_read(entry / kRefusalFile);
  if (!refusal) return {list_folder(entry).at(0)};
  const std::string output = read_file(entry / kRefusalLog);
  if (!is_new) log(output);
  // The scripts also complain of files that they only look for.
  Strings errors = error_lines(output);
  std::erase_if(errors, [](const auto& line) { return !contains(lower_case(line), "error:"); });
  return {"", *refusal, errors};
}

}  // namespace kfeat
