#include "matrix/user_command.hpp"

#include <unistd.h>

namespace kfeat {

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

Finished run_user_command(const std::string& script, const fs::path& folder, const Variables& env,
                          Context& context) {
  const auto shortened = [&](std::string_view text) {
    return folder.has_filename() ? replace_all(text, folder.string() + "/", "") : std::string(text);
  };
  context.console.print("\n$ " + script);
  Command command{{"sh", "-c", "exec 2>&1\n" + script}, folder, std::make_shared<Variables>(env)};
  command.on_output = [&](std::string_view text) { write_all(STDOUT_FILENO, shortened(text)); };
  Finished run = context.runner.run(std::move(command));
  run.out = shortened(run.out + run.err);
  if (!run.out.empty() && !run.out.ends_with('\n')) context.console.print();
  return run;
}

Strings error_lines(std::string_view output) {
  Strings errors;
  for (const auto line : lines(output)) {
    if (contains_any(line, {"error:", "Error:", "ERROR:", "FATAL:", "undefined reference",
                            "multiple definition", "*** ", ": not found", "No such file",
                            "Permission denied"})) {
      errors.emplace_back(trim(line));
    }
  }
  return errors;
}

}  // namespace kfeat
