#include "matrix/cell.hpp"

#include "engine/configure.hpp"
#include "matrix/project_copy.hpp"
#include "module/verify.hpp"
#include "module/vermagic.hpp"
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

void verify_modules(Target& target, const fs::path& copy, const fs::path& folder, Cell& cell,
                    Context& context) {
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
  if (!target.uses_symvers())
    return context.console.print("the modules are not verified, since the target has no-symvers");
  Providers providers(target, symvers, "", context);
  Verifier verifier(target, providers, target_vermagic(target, context));
  std::list<ModuleFile> files;
  Strings problems;
  Strings doubts;
  for (const auto& path : modules) {
    const std::string name = path.lexically_relative(copy);
    cell.modules.push_back(name);
    fs::create_directories((folder / "modules" / name).parent_path());
    fs::copy_file(path, folder / "modules" / name);
    const Verification& found =
        verifier.verify(files.emplace_back(ModuleFile::read(path, context)));
    for (const auto& problem : found.problems)
      problems.push_back(fmt::format("{} will not load: {}", name, problem.message));
    for (const auto& doubt : found.doubts)
      doubts.push_back(fmt::format("cannot tell whether {} loads: {}", name, doubt));
    if (!found.problems.empty()) problems.push_back("fix: " + found.problems[0].fix);
    if (found.problems.empty() && found.doubts.empty()) context.console.print(name + " will load");
  }
  if (!problems.empty()) throw finding("{}", join(problems, "\n"));
  if (!doubts.empty()) throw broken("{}", join(doubts, "\n"));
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
    verify_modules(*configured.target, copy, folder, cell, context);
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
