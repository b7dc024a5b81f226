#include "import/checks/build_tool.hpp"

#include "base/process/shell.hpp"

namespace kfeat {

Finished run_build_tool(Command command, std::string_view package, Context& context) {
  const std::string& tool = command.argv[0];
  if (find_programs(tool).empty())
    throw broken("import needs {}, which is not on PATH\nfix: install {}", tool, package);
  context.console.progress(fmt::format("expanding the project's checks with {}", tool));
  // A tool that is stopped leaves its temporary files, so they go where kfeat removes them.
  Variables env = command.env ? *command.env : current_environment();
  env["TMPDIR"] = context.scratch().make_folder();
  command.env = std::make_shared<Variables>(std::move(env));
  Finished run = context.runner.run(command);
  if (!run.exited())
    throw broken("{} {}\ncommand: {}", tool, run.status(), shell_join(command.argv));
  if (run.ok()) return run;
  constexpr size_t kLines = 12;
  const auto said = lines(run.err);
  throw bad_input(
      "{} cannot read the project:\n{}", tool,
      join({said.end() - static_cast<long>(std::min(said.size(), kLines)), said.end()}, "\n"));
}

}  // namespace kfeat
