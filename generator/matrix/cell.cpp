#include "matrix/cell.hpp"

#include <unistd.h>

#include <chrono>
#include <nlohmann/json.hpp>

#include "base/process/shell.hpp"
#include "engine/evaluate/configure.hpp"
#include "engine/probe/catalogue.hpp"
#include "engine/report/terminal.hpp"
#include "matrix/names.hpp"
#include "matrix/ofed_build.hpp"
#include "matrix/prepare.hpp"
#include "matrix/user_command.hpp"
#include "target/toolchain/kbuild.hpp"
#include "target/trees/project_copy.hpp"
#include "verify/kabi.hpp"
#include "verify/verify.hpp"

namespace kfeat {
namespace {

void build(const CellOrder& order, const fs::path& folder, const ProjectCopy& copy, Cell& cell,
           Context& context) {
  const TargetInfo& target = cell.report.target;
  const CellSpec& spec = order.spec;
  if (target.make_args.size() < 2)
    throw bad_input("'build' needs a kernel, and all of the cell's probes are for user space");
  const fs::path self = real_path("/proc/self/exe");
  const std::string o2ib = target.stack == StackKind::external ? target.stack_path
                           : target.stack == StackKind::kernel ? "kernel"
                                                               : "no";
  // After "-C FOLDER" come the cell's variables, and those that kfeat chose, such as CC and O.
  const Strings variables(target.make_args.begin() + 2, target.make_args.end());
  const std::string script =
      fill_placeholders(copy.redirected(spec.build), {{"linux", shell_quote(target.make_args[1])},
                                                      {"o2ib", shell_quote(o2ib)},
                                                      {"release", shell_quote(target.release)},
                                                      {"name", shell_quote(spec.name)},
                                                      {"out", shell_quote(folder.native())},
                                                      {"kfeat", shell_quote(self.native())},
                                                      {"make", shell_join(variables)}});
  Variables env = build_environment(current_environment());
  env.erase("CCACHE_DISABLE");
  env["MAKEFLAGS"] = makeflags_for(variables, context.runner.jobs());
  if (spec.target.o2ib_errata) env[kErrataVariable] = "1";
  env["PATH"] = self.parent_path().string() + ":" + env["PATH"];
  if (!order.context.cache_dir.empty()) env["KFEAT_CACHE_DIR"] = order.context.cache_dir;
  const Finished run = run_user_command(script, copy.folder(), env, context, copy.root());
  if (run.ok()) return;
  cell.errors = error_lines(replace_all(run.out, context.scratch().path().native(), "$TMPDIR"));
  throw finding("the build {}: {}", run.status(), first_error(run.out));
}

// What was found in a cell's modules, as lines of its message.
struct ModuleFindings {
  Strings problems;
  Strings doubts;
};

// The built modules, each under its path in the project.
using BuiltModules = std::list<std::pair<std::string, ModuleFile>>;

void check_loading(Target& target, const BuiltModules& modules, const Strings& symvers,
                   ModuleFindings& all, Context& context) {
  Providers providers(target, symvers, "", context);
  const Loader loader = inspect_loader(target, context);
  Verifier verifier(loader, providers);
  for (const auto& [name, module] : modules) {
    const Verification& found = verifier.verify(module);
    for (const auto& problem : found.problems)
      all.problems.push_back(fmt::format("{} will not load: {}", name, problem.message));
    for (const auto& doubt : found.doubts)
      all.doubts.push_back(fmt::format("cannot tell whether {} loads: {}", name, doubt));
    if (!found.problems.empty()) all.problems.push_back("fix: " + found.problems[0].fix);
    if (found.problems.empty() && found.doubts.empty()) context.console.print(name + " will load");
  }
}

void check_stablelist(Target& target, const BuiltModules& modules, ModuleFindings& all,
                      Context& context) {
  const Stablelist list = Stablelist::find(target);
  std::set<std::string> elsewhere = symbols_beside_kernel(target, {});
  for (const auto& built : modules) {
    for (const auto& entry : built.second.exports) elsewhere.insert(entry.first);
  }
  for (const auto& [name, module] : modules) {
    const KabiUse use = list.compare(module, elsewhere);
    if (use.off_list.empty()) {
      context.console.print(name + " keeps to the kABI stablelist");
    } else {
      all.problems.push_back(fmt::format("{} has {} off the kABI stablelist: {}", name,
                                         count_of(use.off_list.size(), "import"),
                                         join(use.off_list, ", ")));
    }
  }
}

// Copies the modules that the build left, anywhere in the copy, into the cell's folder. Gives the
// folder that their names start from: the project's, or the nearest above it that holds them all.
fs::path keep_modules(const ProjectCopy& copy, const fs::path& folder, Cell& cell) {
  std::vector<fs::path> modules;
  fs::path base = copy.folder();
  for (const auto& entry : fs::recursive_directory_iterator(copy.root())) {
    if (entry.is_symlink() || entry.path().extension() != ".ko" || !is_file(entry)) continue;
    modules.push_back(entry.path());
    while (!is_within(entry, base)) base = base.parent_path();
  }
  if (modules.empty()) {
    throw finding(
        "the build left no module\nfix: have it leave a .ko file in the project, or drop 'build' "
        "to only probe");
  }
  std::ranges::sort(modules);
  for (const auto& path : modules) {
    const std::string name = path.lexically_relative(base);
    cell.modules.push_back(name);
    fs::create_directories((folder / "modules" / name).parent_path());
    fs::copy_file(path, folder / "modules" / name);
  }
  return base;
}

void verify_modules(Target& target, bool kabi, const fs::path& base, Cell& cell, Context& context) {
  if (!target.uses_symvers()) {
    cell.unverified = "the modules are not verified, since the target has no-symvers";
    context.console.print(cell.unverified);
    if (!kabi) return;
  }
  // The build's modules may use each other.
  Strings symvers;
  for (const auto& name : cell.modules) {
    for (fs::path dir = (base / name).parent_path(); is_within(dir, base);
         dir = dir.parent_path()) {
      if (is_file(dir / "Module.symvers")) append_new(symvers, dir / "Module.symvers");
    }
  }
  BuiltModules files;
  for (const auto& name : cell.modules)
    files.emplace_back(name, ModuleFile::read(base / name, context));
  ModuleFindings found;
  if (target.uses_symvers()) check_loading(target, files, symvers, found, context);
  // A module that will not load is the greater news, and a missing list must not hide it.
  if (kabi && found.problems.empty()) check_stablelist(target, files, found, context);
  if (!found.problems.empty()) throw finding("{}", join(found.problems, "\n"));
  if (!found.doubts.empty()) throw broken("{}", join(found.doubts, "\n"));
}

// Leaves what the cell knows so far where it can be found if the cell is stopped.
void begin_stage(const std::string& stage, const fs::path& folder, Cell& cell) {
  cell.stage = stage;
  AtomicFile(folder / kProgressFile, dump(to_json(cell), -1)).commit();
}

// If the options name an OFED's source, builds it and names the built tree in its place. False if
// the OFED does not support the kernel.
bool provide_ofed(TargetOptions& options, const fs::path& folder, Cell& cell, Context& context) {
  begin_stage("configure", folder, cell);
  const auto source = ofed_to_build(options, context);
  if (!source) return true;
  begin_stage("ofed", folder, cell);
  options.o2ib = "no";
  Target kernel(options, context);
  const OfedBuild built = build_ofed(*source, kernel, context,
                                     [](std::string_view text) { write_all(STDOUT_FILENO, text); });
  if (built.tree.empty()) {
    cell.status = CellStatus::unsupported;
    cell.message = built.refusal;
    cell.errors = built.errors;
    context.console.print(built.refusal);
    return false;
  }
  options.o2ib = built.tree;
  begin_stage("configure", folder, cell);
  return true;
}

void answer_for_history(const CellOrder& order, const fs::path& folder, Cell& cell,
                        Context& context) {
  TargetOptions options = order.spec.target;
  if (!order.spec.prepare.empty()) {
    begin_stage("prepare", folder, cell);
    options.linux_tree = prepare_tree(order.spec, context);
  }
  if (!provide_ofed(options, folder, cell, context)) return;
  Target target(options, context);
  Engine engine(target, {order.engine, true}, context);
  cell.report = answer_names(*order.spec.history_names, load_probes(order.spec.probes), engine,
                             context.runner);
  print_answers(cell.report, context.console);
}

void run_stages(const CellOrder& order, const fs::path& folder, Cell& cell, Context& context) {
  TargetOptions options = order.spec.target;
  if (!provide_ofed(options, folder, cell, context)) return;
  const ConfigureRequest request{options,
                                 load_probes(order.spec.probes, &context.console),
                                 order.spec.prefix,
                                 {},
                                 folder,
                                 {order.engine, true}};
  const Configured configured = configure(request, context, [&](const Report& report) {
    cell.report = report;
    print_answers(report, context.console);
  });
  if (!order.spec.build.empty()) {
    begin_stage("build", folder, cell);
    const ProjectCopy copy(order.spec.project, context.scratch().make_folder(),
                           {real_path(folder / "../.."), real_path(folder / ".."),
                            real_path(order.context.cache_dir), context.scratch().path()},
                           {order.spec.build});
    build(order, folder, copy, cell, context);
    const fs::path base = keep_modules(copy, folder, cell);
    begin_stage("verify", folder, cell);
    verify_modules(*configured.target, order.spec.kabi, base, cell, context);
  }
}

}  // namespace

Cell run_cell(const CellOrder& order, const fs::path& folder, Console& console) {
  Cell cell{.name = order.spec.name};
  const auto start = std::chrono::steady_clock::now();
  Context context(order.context, console);
  try {
    (order.spec.history_names ? answer_for_history : run_stages)(order, folder, cell, context);
    if (cell.status == CellStatus::ok) cell.stage.clear();
  } catch (const std::exception& fault) {
    const auto* error = dynamic_cast<const Error*>(&fault);
    cell.status = error != nullptr && error->code() == Exit::finding ? CellStatus::failed
                                                                     : CellStatus::broken;
    console.error(fault.what());
    cell.message = replace_all(fault.what(), context.scratch().path().native(), "$TMPDIR");
  }
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  write_file(folder / kSecondsFile, fmt::format("{:.3f}\n", taken.count()));
  return cell;
}

}  // namespace kfeat
