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

std::string makeflags_for(const Strings& variables, size_t jobs) {
  std::string flags = fmt::format("-j{} --", jobs);
  for (const auto& word : variables)
    flags += " " + replace_all(replace_all(replace_all(word, "\\", "\\\\"), " ", "\\ "), "$", "$$");
  return flags;
}

Finished run_user_command(const std::string& script, const fs::path& folder, const Variables& env,
                          Context& context, const fs::path& top) {
  const auto shortened = [&](std::string_view whole) {
    std::string text(whole);
    std::string up;
    for (fs::path dir = folder; dir.has_filename() && is_within(dir, top.empty() ? folder : top);
         dir = dir.parent_path(), up += "../") {
      text = replace_all(text, dir.string() + "/", up);
      for (const char* end : {"'", " ", "\n"})
        text = replace_all(text, dir.string() + end, (up.empty() ? "./" : up) + end);
    }
    return text;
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
    const bool is_aftermath = contains_any(line, {"*** [", "*** Waiting for", "*** Deleting "});
    // GCC and Clang quote the source after its line number and a bar.
    const size_t bar = line.find(" | ");
    if (is_aftermath || (bar != std::string_view::npos && parse_integer(trim(line.substr(0, bar)))))
      continue;
    if (contains_any(line, {"error:", "Error:", "ERROR:", "FATAL:", "undefined reference",
                            "multiple definition", "*** ", ": not found", "No such file",
                            "Permission denied"})) {
      errors.emplace_back(trim(line));
    }
  }
  return errors;
}

}  // namespace kfeat
