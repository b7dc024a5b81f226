#include "drift/source/real_build.hpp"

#include "base/ctext/includes.hpp"
#include "base/process/shell.hpp"
#include "drift/source/build_log.hpp"
#include "engine/report/outputs.hpp"

namespace kfeat {
namespace {

// --timeout is for one compile, and this is a whole build.
constexpr int kTimeoutsForABuild = 20;

// The module's -I folders may lie anywhere, and are only read.
Strings added_flags(const SourceOptions& options) {
  Strings flags;
  for (const auto& dir : options.include_dirs)
    flags.push_back("-I" + real_path(user_path(dir)).string());
  for (const auto& define : options.defines) flags.push_back("-D" + define);
  return flags;
}

// Whether the error is a header of the tree that names another which the tree lacks, or ends early.
bool shows_damage(const Diagnostic& error, const Strings& missing, const fs::path& file,
                  const Toolchain& toolchain) {
  if (contains(error.line, ": unterminated ") && !contains(error.line, "argument list"))
    return true;
  const auto is_lacking = [&](const HeaderReference& reference) {
    return has(missing, reference.name) && contains(error.line, reference.name) &&
           !toolchain.find_header(reference.name);
  };
  const std::string text = try_read(file).value_or("");
  return std::ranges::any_of(header_references(text), is_lacking);
}

// The words in which the copy looks for further paths: make's variables, and those of the
// environment that the module's Makefiles read.
Strings variable_words(const fs::path& folder, const Variables& variables) {
  Strings found = assignments(variables);
  const std::vector<BuildLine> build_lines = read_build_lines(folder, {});
  for (const auto& entry : current_environment()) {
    const auto reads_it = [&](const BuildLine& line) {
      return contains_any(line.text, {"$(" + entry.first + ")", "${" + entry.first + "}"});
    };
    // A home folder holds much that has the name of something in a Makefile, and is not meant.
    if (!has(Strings{"HOME", "PWD"}, entry.first) && std::ranges::any_of(build_lines, reads_it))
      found.push_back(entry.second);
  }
  return found;
}

bool names_kfeats_outputs(const fs::path& root, const Variables& variables) {
  const auto names_them = [](std::string_view text) {
    return contains_any(text, {"kfeat_config", "kfeat.", "KFEAT_"});
  };
  for (const auto& entry : fs::recursive_directory_iterator(root)) {
    if (is_file(entry) && names_them(read_file(entry))) return true;
  }
  return std::ranges::any_of(assignments(variables), names_them);
}

// What a build that passed shows of the side's toolchain: its flags, its source tree, and where
// Kbuild ran. Since Linux 6.13 that is the module's folder, and the C files' paths are relative.
Toolchain toolchain_in(std::string_view log, const Kernel& kernel) {
  constexpr std::string_view kForced = "/include/linux/kconfig.h";
  const LoggedCompile compile = kbuilds_own_compile_in(log);
  Toolchain toolchain;
  toolchain.flags = compile.flags;
  toolchain.cwd = fs::path(compile.source).is_absolute() ? kernel.objects : "/";
  for (const auto& flag : compile.flags) {
    if (flag.ends_with(kForced))
      toolchain.source_tree = kernel.objects / flag.substr(0, flag.size() - kForced.size());
  }
  return toolchain;
}

}  // namespace

RealBuild::RealBuild(const SourceOptions& options, const LiveSide& side, Context& context,
                     const Variables& changed)
    : target(side.target),
      side_(side),
      context_(context),
      copy_(options.folder, context.scratch().make_folder(),
            {real_path(context.scratch().path()),
             context.cache.enabled() ? real_path(context.cache.root()) : ""},
            variable_words(options.folder, target.kbuild().variables())),
      added_flags_(added_flags(options)) {
  require_usable_tools(target);
  // Without a whole Module.symvers, modpost lets every import pass, or refuses sound ones.
  if (target.uses_symvers()) target.require_whole_symvers("a symbol");
  build = {.folder = options.folder, .copy = copy_.folder(), .root = copy_.root()};
  for (const auto& [path, content] : changed) replace_file(path, content);
  if (!side.was_asked() && names_kfeats_outputs(build.root, target.kbuild().variables()))
    side.ask();
  if (side.was_asked()) place_outputs(options, side.report);
  context.runner.submit(make_command(build.copy), [this](Finished run) { made_ = std::move(run); });
}

std::string tree_damage_in(std::string_view errors, const fs::path& cwd,
                           const Toolchain& toolchain) {
  const Diagnostics said = parse_diagnostics(errors);
  for (const auto& error : said.errors) {
    const fs::path file = cwd / error.file;
    if (!toolchain.header_name(file.native()).empty() &&
        shows_damage(error, said.missing, file, toolchain))
      return error.line;
  }
  return "";
}

void RealBuild::replace_file(const fs::path& path, std::string_view content) const {
  AtomicFile(build.copy / real_path(path).lexically_relative(real_path(build.folder)), content)
      .commit();
}

void require_usable_tools(Target& target) {
  if (const std::string trouble = target.unusable_tool(); !trouble.empty()) {
    throw broken(
        "no module can be built for {}: {}\nfix: run this on a machine that suits the tree",
        target.kernel().release, trouble);
  }
}

// They go where `kfeat configure` would put them, and over any that an earlier run has left.
void RealBuild::place_outputs(const SourceOptions& options, const Report& report) {
  const fs::path own = real_path(options.folder);
  const fs::path output = options.output.empty() ? own : real_path(options.output);
  const fs::path place = (build.copy / output.lexically_relative(own)).lexically_normal();
  std::vector<OutputFile> files =
      OutputMaker(parse_templates(options.templates, output), context_).make(report);
  write_outputs(place, files, context_);
  std::erase_if(files, [](const auto& file) {
    return file.path != "kfeat_config.h" && file.path != "kfeat.mk";
  });
  std::set<fs::path> folders = {build.copy};
  for (const auto& entry : fs::recursive_directory_iterator(build.root)) {
    if (std::ranges::find(files, entry.path().filename(), &OutputFile::path) != files.end())
      folders.insert(entry.path().parent_path());
  }
  for (const auto& folder : folders) write_outputs(folder, files, context_);
  // A module that does not include kfeat.mk is built against the side's OFED all the same.
  if (!target.stack().ofed) return;
  const fs::path top = build.copy / (is_file(build.copy / "Kbuild") ? "Kbuild" : "Makefile");
  write_file(top, fmt::format("{}\nifndef KFEAT_OFED_IN_USE\ninclude {}/kfeat.mk\nendif\n",
                              read_file(top), build.copy.string()));
}

Command RealBuild::make_command(const fs::path& folder) const {
  Command command = target.kbuild().command(folder, "modules");
  // The first three words name make and the kernel, and the last two the folder and the goal.
  for (auto word = command.argv.begin() + 3; word + 2 != command.argv.end(); ++word)
    *word = copy_.redirected(*word);
  // With V=1 make shows each command, from which the analysis learns how a file is compiled. The
  // two sides are built at once, so each has half of the jobs.
  append(command.argv, {"-k", fmt::format("-j{}", (context_.runner.jobs() + 1) / 2),
                        "--output-sync=target", "V=1", "quiet="});
  if (!target.uses_symvers()) command.argv.emplace_back("KBUILD_MODPOST_WARN=1");
  if (!added_flags_.empty()) {
    command.argv.push_back(fmt::format("KCPPFLAGS={} {}",
                                       make_value(target.kbuild().variables(), "KCPPFLAGS"),
                                       replace_all(shell_join(added_flags_), "$", "$$")));
  }
  Variables environment = *tool_environment("");
  if (const std::string files = get_env("KBUILD_EXTRA_SYMBOLS"); !files.empty())
    environment["KBUILD_EXTRA_SYMBOLS"] = files;
  for (auto& entry : environment) entry.second = copy_.redirected(entry.second);
  environment["TMPDIR"] = context_.scratch().make_folder();
  // Makefiles use $(PWD) for their own folder, since that is where people start make.
  environment["PWD"] = folder;
  command.env = std::make_shared<Variables>(environment);
  command.timeout = context_.timeout * kTimeoutsForABuild;
  return command;
}

void RealBuild::finish() {
  const std::string fault = !made_.exited() ? "make " + made_.trouble
                            : passed()      ? ""
                                            : machine_fault_in(made_.err);
  if (!fault.empty()) {
    throw broken(
        "the build on {} did not run to its end: {}\nfix: see whether memory or the disk under "
        "TMPDIR is full, or raise --timeout",
        target.kernel().release, with_own_paths(fault));
  }
  // If both builds passed and no probe was needed, the log says all that the notes need.
  const Toolchain toolchain =
      side_.was_asked() ? target.toolchain() : toolchain_in(made_.out, target.kernel());
  plain_flags = toolchain.flags;
  traits = KbuildTraits::of(toolchain);
  cwd = traits.runs_in_module_folder ? build.copy : toolchain.cwd;
  for (auto& compile : compiles_in(made_.out)) {
    UnitCommand unit{(cwd / compile.source).lexically_normal(), toolchain};
    unit.toolchain.werror = true;
    unit.toolchain.cwd = cwd;
    unit.toolchain.flags = std::move(compile.flags);
    // With module versions, older kernels compile to a temporary name first.
    const fs::path object = replace_all((cwd / compile.object).native(), "/.tmp_", "/");
    build.units.emplace(object.lexically_normal().lexically_relative(build.copy), std::move(unit));
  }
  for (const auto& entry : fs::recursive_directory_iterator(build.root)) {
    if (entry.path().extension() == ".ko")
      modules.push_back(entry.path().lexically_relative(build.copy));
  }
  std::ranges::sort(modules);
  if (passed() && modules.empty()) {
    throw bad_input(
        "on {}, the Kbuild file of {} puts no C file into a module\nfix: pass the variables that "
        "its build sets, such as CONFIG_NAME=m",
        target.kernel().release, build.folder.string());
  }
}

void RealBuild::require_sound_tree() {
  const auto refuse = [&](std::string_view cause) {
    return broken(
        "the tree of {} is at fault, and not the module: {}\nfix: reinstall its headers, and check "
        "the VAR=value words",
        target.kernel().release, cause);
  };
  if (const std::string damage = tree_damage_in(made_.err, cwd, target.toolchain());
      !damage.empty())
    throw refuse(damage);
  const fs::path folder = context_.scratch().make_folder();
  target.kbuild().prepare(folder, "#include <linux/module.h>\nMODULE_LICENSE(\"GPL\");\n", ".o",
                          "");
  Command command = make_command(folder);
  // These describe the module, and may need files that only it has.
  std::erase_if(command.argv, [](const std::string& word) {
    return contains_any(word, {"$(M)", "$(src)", "$(obj)"}) || word.starts_with("src=") ||
           word.starts_with("obj-");
  });
  if (const Finished control = context_.runner.run(command); !control.ok())
    throw refuse("it builds no empty module either: " +
                 (control.exited() ? first_error(control.err) : control.trouble));
}

std::string RealBuild::with_own_paths(std::string_view text) const {
  return replace_all(replace_all(text, build.copy.native(), build.folder.native()),
                     build.root.native(), "");
}

}  // namespace kfeat
