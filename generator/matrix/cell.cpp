#include "matrix/cell.hpp"

#include "engine/configure.hpp"
#include "matrix/project_copy.hpp"
#include "module/kabi.hpp"
#include "module/verify.hpp"
#include "probe/catalogue.hpp"
#include "process/shell.hpp"
#include "report/terminal.hpp"
#include "targets/kbuild.hpp"

namespace kfeat {
namespace {

Strings assignments(const Variables& variables) {
  Strings list;
  for (const auto& [name, value] : variables) list.push_back(fmt::format("{}={}", name, value));
  return list;
}

std::string fill_placeholders(std::string_view command, const Variables& values) {
  std::string filled;
  for (size_t i = 0; i < command.size(); ++i) {
    const size_t close =
        command[i] == '{' && !filled.ends_with('$') ? command.find('}', i) : std::string_view::npos;
    const auto found = close == std::string_view::npos
                           ? values.end()
                           : values.find(std::string(command.substr(i + 1, close - i - 1)));
    filled += found == values.end() ? std::string(1, command[i]) : found->second;
    if (found != values.end()) i = close;
  }
  return filled;
}

void build(const CellOrder& order, const TargetInfo& target, const fs::path& folder,
           const fs::path& copy, Context& context) {
  const CellSpec& spec = order.spec;
  copy_project(spec.project, copy,
               {real_path(folder / "../.."), real_path(folder / ".."),
                real_path(order.context.cache_dir), context.scratch().path()});
  const fs::path self = real_path("/proc/self/exe");
  const std::string o2ib = target.stack == StackKind::external ? target.stack_path
                           : target.stack == StackKind::kernel ? "kernel"
                                                               : "no";
  const std::string script =
      fill_placeholders(spec.build, {{"linux", shell_quote(target.objects)},
                                     {"o2ib", shell_quote(o2ib)},
                                     {"release", shell_quote(target.release)},
                                     {"name", shell_quote(spec.name)},
                                     {"out", shell_quote(folder.native())},
                                     {"kfeat", shell_quote(self.native())},
                                     {"make", shell_join(assignments(target.make))}});
  // Through MAKEFLAGS, the cell's variables are on the command line of every make that it starts.
  Variables env = build_environment(current_environment());
  env.erase("CCACHE_DISABLE");
  env["MAKEFLAGS"] = fmt::format("-j{} --", context.runner.jobs());
  for (const auto& word : assignments(target.make)) {
    env["MAKEFLAGS"] +=
        " " + replace_all(replace_all(replace_all(word, "\\", "\\\\"), " ", "\\ "), "$", "$$");
  }
  if (spec.target.o2ib_errata) env[kErrataVariable] = "1";
  env["PATH"] = self.parent_path().string() + ":" + env["PATH"];
  if (!order.context.cache_dir.empty()) env["KFEAT_CACHE_DIR"] = order.context.cache_dir;
  context.console.print("\n$ " + script);
  const Finished run = context.runner.run({{"sh", "-c", "exec 2>&1\n" + script},
                                           copy,
                                           std::make_shared<Variables>(env),
                                           "",
                                           spec.timeout});
  const std::string output = replace_all(run.out + run.err, copy.string() + "/", "");
  context.console.print(trim(output));
  if (!run.ok()) throw finding("the build {}: {}", run.status(), first_error(output));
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

void verify_modules(Target& target, bool kabi, const fs::path& copy, const fs::path& folder,
                    Cell& cell, Context& context) {
  std::vector<fs::path> modules;
  Strings symvers;
  for (const auto& entry : fs::recursive_directory_iterator(copy)) {
    if (entry.is_symlink() || entry.path().extension() != ".ko") continue;
    modules.push_back(entry.path());
    // The build's modules may use each other.
    for (fs::path dir = entry.path().parent_path(); is_within(dir, copy); dir = dir.parent_path()) {
      if (is_file(dir / "Module.symvers")) append_new(symvers, dir / "Module.symvers");
    }
  }
  std::ranges::sort(modules);
  if (modules.empty()) return context.console.print("the build made no module to verify");
  if (!target.uses_symvers()) {
    context.console.print("the modules are not verified, since the target has no-symvers");
    if (!kabi) return;
  }
  BuiltModules files;
  for (const auto& path : modules) {
    const std::string name = path.lexically_relative(copy);
    cell.modules.push_back(name);
    fs::create_directories((folder / "modules" / name).parent_path());
    fs::copy_file(path, folder / "modules" / name);
    files.emplace_back(name, ModuleFile::read(path, context));
  }
  ModuleFindings found;
  if (target.uses_symvers()) check_loading(target, files, symvers, found, context);
  // A module that will not load is the greater news, and a missing list must not hide it.
  if (kabi && found.problems.empty()) check_stablelist(target, files, found, context);
  if (!found.problems.empty()) throw finding("{}", join(found.problems, "\n"));
  if (!found.doubts.empty()) throw broken("{}", join(found.doubts, "\n"));
}

void run_stages(const CellOrder& order, const fs::path& folder, Cell& cell, Context& context) {
  cell.stage = "configure";
  const ConfigureRequest request{order.spec.target,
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
    cell.stage = "build";
    const fs::path copy = context.scratch().path() / "project";
    build(order, cell.report.target, folder, copy, context);
    cell.stage = "verify";
    verify_modules(*configured.target, order.spec.kabi, copy, folder, cell, context);
  }
  cell.stage.clear();
}

}  // namespace

Cell run_cell(const CellOrder& order, const fs::path& folder, Console& console) {
  Cell cell{.name = order.spec.name};
  Context context(order.context, console);
  try {
    run_stages(order, folder, cell, context);
  } catch (const std::exception& fault) {
    const auto* error = dynamic_cast<const Error*>(&fault);
    cell.status = error != nullptr && error->code() == Exit::finding ? CellStatus::failed
                                                                     : CellStatus::broken;
    console.error(fault.what());
    cell.message = replace_all(fault.what(), context.scratch().path().native(), "$TMPDIR");
  }
  return cell;
}

}  // namespace kfeat
