#include "import/cmake/cmake_effects.hpp"

#include "import/checks/test_program.hpp"

namespace kfeat {
namespace {

bool is_fatal_message(const WrittenCall& call) {
  return call.name == "message" && !call.arguments.empty() &&
         has(words("FATAL_ERROR SEND_ERROR"), call.arguments[0]);
}

bool reads_any(const Strings& arguments, const Strings& variables) {
  const std::string text = join(arguments, " ");
  return std::ranges::any_of(variables, [&](const std::string& name) {
    return has(arguments, name) || contains(text, "${" + name + "}");
  });
}

}  // namespace

bool writes_text(const std::string& command, const Strings& arguments) {
  return command == "file" && arguments.size() > 1 &&
         (arguments[0] == "WRITE" || arguments[0] == "APPEND");
}

std::string text_written(const Strings& arguments) {
  return join({arguments.begin() + 2, arguments.end()}, "");
}

Strings macros_written(const std::string& command, const Strings& arguments) {
  Strings names;
  if (writes_text(command, arguments) && !arguments[1].ends_with(".c")) {
    for (const auto& found : definition_lines(text_written(arguments)))
      names.push_back(found.macro);
  }
  if (!has(words("add_definitions add_compile_definitions target_compile_definitions"), command))
    return names;
  for (size_t i = command.starts_with("target_") ? 1 : 0; i < arguments.size(); ++i) {
    std::string name = arguments[i].substr(0, arguments[i].find('='));
    if (name.starts_with("-D")) name.erase(0, 2);
    if (is_identifier(name) && !has(words("PUBLIC PRIVATE INTERFACE"), name)) names.push_back(name);
  }
  return names;
}

std::set<std::string> with_callers(std::set<std::string> names, const WrittenFiles& files) {
  for (size_t known = 0; known < names.size();) {
    known = names.size();
    for (const auto& [file, calls] : files) {
      for (const auto& [line, call] : calls) {
        if (!call.function.empty() && names.contains(call.name)) names.insert(call.function);
      }
    }
  }
  return names;
}

std::vector<WrittenLine> errors_after_results(Strings results, const WrittenFiles& files,
                                              const std::vector<TracedCall>& trace) {
  // Only the trace shows a result whose name is handed to a function.
  std::set<WrittenLine> readers;
  for (const auto& call : trace) {
    if (call.written != nullptr && reads_any(call.arguments, results))
      readers.emplace(call.file, call.line);
  }
  const auto depends = [&](const fs::path& file, const WrittenCall& call) {
    return std::ranges::any_of(call.conditions, [&](int line) {
      return readers.contains({file, line}) ||
             reads_any(files.at(file).at(line).arguments, results);
    });
  };
  std::set<std::string> stoppers;
  for (size_t known = 0; known < results.size();) {
    known = results.size();
    for (const auto& [file, calls] : files) {
      for (const auto& [line, call] : calls) {
        if (is_fatal_message(call)) stoppers.insert(call.function);
        const size_t target = call.name == "list" ? 1 : 0;
        if (has(words("set unset list"), call.name) && target < call.arguments.size() &&
            (depends(file, call) || reads_any(call.arguments, results)))
          append_new(results, call.arguments[target]);
      }
    }
  }
  stoppers = with_callers(stoppers, files);
  std::vector<WrittenLine> errors;
  for (const auto& [file, calls] : files) {
    for (const auto& [line, call] : calls) {
      if ((is_fatal_message(call) || stoppers.contains(call.name)) && depends(file, call))
        errors.emplace_back(file, line);
    }
  }
  return errors;
}

}  // namespace kfeat
