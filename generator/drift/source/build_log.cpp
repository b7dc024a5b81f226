#include "drift/source/build_log.hpp"

#include "base/process/shell.hpp"
#include "target/compile/diagnostics.hpp"

namespace kfeat {
namespace {

LoggedCompile read_compile(const Strings& command) {
  LoggedCompile compile{.source = command.back()};
  size_t i = 0;
  while (!command[i].starts_with('-')) ++i;
  for (; i + 1 < command.size(); ++i) {
    if (command[i] == "-o") {
      compile.object = command[++i];
    } else if (command[i] != "-c" && !command[i].starts_with("-Wp,-M")) {
      compile.flags.push_back(command[i]);
    }
  }
  return compile;
}

bool is_tool_error(std::string_view line) {
  return !line.starts_with("collect2:") &&
         contains_any(line, {"ERROR:", "FATAL:", "error: ", "multiple definition",
                             "section mismatch", "undefined reference"});
}

std::vector<LoggedCompile> every_compile_in(std::string_view output) {
  std::vector<LoggedCompile> compiles;
  for (const auto line : lines(output)) {
    if (!contains(line, "-DKBUILD_MODNAME") && !contains(line, "-DKBUILD_BASENAME")) continue;
    for (const auto& command : shell_split(line).value_or(std::vector<Strings>())) {
      if (has(command, "-c") && has(command, "-o") && command.back().ends_with(".c"))
        compiles.push_back(read_compile(command));
    }
  }
  return compiles;
}

}  // namespace

std::vector<LoggedCompile> compiles_in(std::string_view output) {
  std::vector<LoggedCompile> compiles = every_compile_in(output);
  // Kbuild compiles these two of its own for every module.
  std::erase_if(compiles, [](const LoggedCompile& compile) {
    return compile.source.ends_with(".mod.c") || compile.source.ends_with("/module-common.c");
  });
  return compiles;
}

LoggedCompile kbuilds_own_compile_in(std::string_view output) {
  for (const auto& compile : every_compile_in(output)) {
    if (compile.source.ends_with(".mod.c")) return compile;
  }
  return {};
}

Strings failures_in(std::string_view errors) {
  Strings failures;
  // What has been printed since make last reported on a rule.
  Strings causes;
  std::string last;
  bool compile_failed = false;
  bool any_failed = false;
  for (const auto line : lines(errors)) {
    if (line.empty() || line[0] == ' ' || line.ends_with("not remade because of errors.") ||
        contains_any(line, {"*** Deleting", "*** Waiting"}))
      continue;
    if (!contains(line, "*** ")) {
      const auto found = parse_diagnostics(line).errors;
      if (!found.empty() && !found[0].warning) {
        compile_failed = true;
      } else if (is_tool_error(line)) {
        causes.emplace_back(line);
      }
      last = line;
      continue;
    }
    // Each make above the one that failed adds an "Error 2" of its own.
    const bool passes_it_on = line.ends_with("] Error 2") && any_failed && last.empty();
    if (!contains(line, "] Error ")) {
      causes = {std::string(line)};
    } else if (causes.empty() && !compile_failed && !passes_it_on) {
      if (!last.empty()) causes.push_back(last);
      causes.emplace_back(line);
    }
    for (const auto& cause : std::exchange(causes, {})) append_new(failures, cause);
    last.clear();
    compile_failed = false;
    any_failed = true;
  }
  return failures;
}

std::string machine_fault_in(std::string_view errors) {
  for (const auto line : lines(errors)) {
    // A line that starts with a space quotes the source, and so may a warning or an #error.
    if (line.starts_with(' ') || contains_any(line, {"warning: ", "note: ", "#error"})) continue;
    const bool unreadable = contains(line, "fatal error: ") && line.ends_with("Permission denied");
    if (unreadable || line.ends_with("] Error 137") || line.ends_with("Killed") ||
        line.ends_with("Terminated") ||
        contains_any(line,
                     {"Killed signal", "cc1: out of memory", "memory exhausted",
                      "Cannot allocate memory", "No space left on device", "Input/output error",
                      "Stale file handle", "internal compiler error", "Segmentation fault"}))
      return std::string(line);
  }
  return "";
}

Strings undefined_symbols_in(std::string_view errors) {
  Strings symbols;
  for (const auto line : lines(errors)) {
    if (line.ends_with("] undefined!") && contains(line, "\""))
      append_new(symbols, std::string(split(line, '"')[1]));
  }
  return symbols;
}

}  // namespace kfeat
