#include <nlohmann/json.hpp>
#include <set>

#include "import/projects.hpp"
#include "import/test_program.hpp"
#include "support/json.hpp"
#include "support/resources.hpp"

namespace kfeat {
namespace {

// One command that CMake ran.
struct TracedCall {
  std::string name;
  Strings arguments;
  fs::path file;
  int line = 0;
  int depth = 0;  ///< How many calls, includes and subdirectories it is inside.
};

// One command of a CMake file, whether it ran or not.
struct WrittenCall {
  std::string name;
  int condition = 0;  ///< The line of the innermost `if` or `while` around it, or 0.
  bool in_function = false;
};

// The trace leaves out what did not run, and does not show where an `if` ends. Both can be read
// from the names that stand outside brackets.
std::map<int, WrittenCall> written_calls(const std::string& text) {
  std::map<int, WrittenCall> calls;
  std::vector<int> conditions;
  int functions = 0;
  int depth = 0;
  int line = 1;
  for (size_t at = 0, end = 0; at < text.size(); at = end) {
    const auto past = [&](std::string_view close, size_t from) {
      return std::min(text.find(close, from), text.size()) + close.size();
    };
    const size_t bracket = at + (text[at] == '#' ? 1 : 0);
    const size_t inner = std::min(text.find_first_not_of('=', bracket + 1), text.size());
    end = at + 1;
    if (text[bracket] == '[' && text[inner] == '[') {
      end = past("]" + std::string(inner - bracket - 1, '=') + "]", inner);
    } else if (text[at] == '#') {
      end = past("\n", at);
    } else if (text[at] == '"') {
      while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
      ++end;
    } else if (depth == 0 && is_identifier_char(text[at])) {
      while (is_identifier_char(text[end])) ++end;
      const std::string name = lower_case(text.substr(at, end - at));
      if ((name == "endif" || name == "endwhile") && !conditions.empty()) conditions.pop_back();
      calls[line] = {name, conditions.empty() ? 0 : conditions.back(), functions > 0};
      if (name == "if" || name == "while") conditions.push_back(line);
      functions += has(words("function macro"), name) ? 1 : 0;
      functions -= has(words("endfunction endmacro"), name) ? 1 : 0;
    } else {
      end += text[at] == '\\' ? 1 : 0;
      depth += text[at] == '(' ? 1 : text[at] == ')' ? -1 : 0;
    }
    line += static_cast<int>(std::ranges::count(std::string_view(text).substr(at, end - at), '\n'));
  }
  return calls;
}

class TraceReader {
 public:
  TraceReader(const Project& project, const ImportOptions& options, Context& context)
      : project_(project),
        options_(options),
        context_(context),
        folder_(context.scratch().make_folder()) {
    for (const auto& wrapper : options.wrappers)
      wrappers_.emplace(lower_case(wrapper.name), wrapper);
    wrappers_.emplace(known_cmake_function().name, known_cmake_function());
    for (const auto& file : project.files)
      written_[project.root / file] = written_calls(read_input(project.root / file));
  }

  ProjectChecks read() {
    trace();
    std::vector<const TracedCall*> stack;
    for (size_t at = 0; at < calls_.size(); ++at) {
      while (!stack.empty() && stack.back()->depth >= calls_[at].depth) stack.pop_back();
      stack.push_back(&calls_[at]);
      ran_.emplace(calls_[at].file, calls_[at].line);
      if (const auto found = wrappers_.find(calls_[at].name); found != wrappers_.end())
        add_check(at, found->second, stack);
    }
    add_calls_that_did_not_run();
    return std::move(found_);
  }

 private:
  void trace() {
    write_file(folder_ / "hook.cmake", resource("generator/import/hook.cmake"));
    Command command{{"cmake", "-S", project_.root, "-B", folder_ / "build", "-Wno-dev",
                     "--trace-expand", "--trace-format=json-v1",
                     "--trace-redirect=" + (folder_ / "trace").string(),
                     "-DCMAKE_PROJECT_INCLUDE=" + (folder_ / "hook.cmake").string(),
                     "-DKFEAT_COPIES=" + (folder_ / "copies").string()}};
    for (const auto& [name, value] : options_.variables)
      command.argv.push_back(fmt::format("-D{}={}", name, value));
    run_build_tool(command, "cmake", context_);
    const std::string text = read_file(folder_ / "trace");
    for (const auto line : lines(text)) {
      const Json json = parse_json(line, "CMake's trace");
      if (!json.contains("cmd")) continue;
      calls_.push_back({lower_case(text_at(json, "cmd")), texts_at(json, "args"),
                        text_at(json, "file"), json.value("line", 0),
                        json.value("global_frame", json.value("frame", 0))});
    }
  }

  std::string place(const fs::path& file, int line) const {
    return fmt::format(
        "{}:{}",
        (project_.shown_root / file.lexically_relative(project_.root)).lexically_normal().string(),
        line);
  }

  // The files that the call at `at` wrote, each with its name and its text.
  std::vector<std::pair<std::string, std::string>> files_written(size_t at) const {
    std::vector<std::pair<std::string, std::string>> files;
    for (size_t i = at + 1; i < calls_.size() && calls_[i].depth > calls_[at].depth; ++i) {
      const Strings& arguments = calls_[i].arguments;
      if (arguments.size() < 2) continue;
      if (calls_[i].name == "_configure_file" && is_within(arguments[1], folder_ / "copies"))
        files.emplace_back(fs::path(arguments[1]).filename(), read_input(arguments[1]));
      if (calls_[i].name == "file" && arguments[0] == "WRITE")
        files.emplace_back(fs::path(arguments[1]).filename(),
                           join({arguments.begin() + 2, arguments.end()}, ""));
    }
    return files;
  }

  // What a Kbuild file adds to the kernel's flags. make itself reads it.
  const Strings& flags_in(const std::string& makefile) {
    const auto [entry, added] = flags_.try_emplace(makefile);
    if (!added) return entry->second;
    write_file(folder_ / "Kbuild",
               makefile + "\nkfeat_flags: ; $(info kfeat: $(EXTRA_CFLAGS) $(ccflags-y))\n");
    const Finished run = run_build_tool(
        {{"make", "-s", "-f", "Kbuild", "kfeat_flags", "KERNELRELEASE=0", "CONFIG_CC_IS_GCC=y"},
         folder_},
        "make", context_);
    if (contains(makefile, "CONFIG_CC_IS_"))
      append_new(found_.notes, "The flags are those that the checks use with gcc.");
    return entry->second = words(first_line(run.out.substr(run.out.rfind("kfeat:") + 6)));
  }

  void add_check(size_t at, const Wrapper& wrapper, const std::vector<const TracedCall*>& stack) {
    const auto argument = [&](std::string_view role) {
      const size_t index = wrapper.find(role).value_or(calls_[at].arguments.size());
      return index < calls_[at].arguments.size() ? calls_[at].arguments[index] : "";
    };
    const bool known = wrapper.name == known_cmake_function().name;
    std::string program;
    std::optional<Strings> flags;
    for (const auto& [name, text] : files_written(at)) {
      if (name.ends_with(".c") || name.ends_with(".c.in")) program = text;
      if (name.starts_with("Makefile") || name.starts_with("Kbuild")) flags = flags_in(text);
    }
    if (program.empty()) {
      program = wrapper.find("source") ? argument("source")
                                       : usual_program(argument("prelude"), argument("code"));
      append_new(found_.notes,
                 fmt::format("{}() writes no C file that can be seen, so that file is taken to be "
                             "linux/module.h, the prelude, and the code in main().",
                             wrapper.name));
    }
    if (!flags && known) {
      flags = words("-Werror -Wno-unused-variable -Wno-uninitialized -Wno-maybe-uninitialized");
      append_new(
          found_.notes,
          fmt::format("{}() writes no Makefile that can be seen, so its flags are taken to be {}.",
                      wrapper.name, join(*flags, " ")));
    }
    Strings all = flags.value_or(Strings());
    append(all, known ? Strings() : options_.cflags);
    append(all, words(argument("cflags")));
    Check check;
    static_cast<Question&>(check) = question_of_program(program);
    decide_with_flags(check, all);
    check.link = known || options_.link;
    check.gpl = check.gpl || !check.link;
    check.doc = argument("doc");
    check.name = argument("macro").empty() ? argument("else-macro") : argument("macro");
    for (const TracedCall* call : stack) {
      const auto file = written_.find(call->file);
      if (file == written_.end() || !file->second.contains(call->line)) continue;
      const WrittenCall& written = file->second.at(call->line);
      if (!written.in_function) check.place = place(call->file, call->line);
      if (written.condition != 0)
        check.obstacle = "it depends on the condition at " + place(call->file, written.condition);
    }
    for (size_t i = 1; i < stack.size(); ++i) {
      if (!has(words("include add_subdirectory"), stack[i - 1]->name))
        callers_.insert(stack[i - 1]->name);
    }
    const size_t index = found_.add(check);
    for (const bool yes : {true, false}) {
      if (const std::string macro = argument(yes ? "macro" : "else-macro"); !macro.empty())
        found_.actions.push_back({.branch = {{index, yes}},
                                  .macro = macro,
                                  .value = "1",
                                  .doc = check.doc,
                                  .place = check.place});
    }
  }

  void add_calls_that_did_not_run() {
    for (const auto& [file, calls] : written_) {
      for (const auto& [line, call] : calls) {
        if ((!wrappers_.contains(call.name) && !callers_.contains(call.name)) ||
            ran_.contains({file, line}) || (call.in_function && call.condition == 0))
          continue;
        Check check{{{}, call.name, "", place(file, line)}};
        check.obstacle = call.condition == 0
                             ? "CMake did not get to it"
                             : "it depends on the condition at " + place(file, call.condition);
        found_.checks.push_back(std::move(check));
      }
    }
  }

  const Project& project_;
  const ImportOptions& options_;
  Context& context_;
  fs::path folder_;
  std::map<std::string, Wrapper> wrappers_;
  std::map<fs::path, std::map<int, WrittenCall>> written_;
  std::vector<TracedCall> calls_;
  std::set<std::pair<fs::path, int>> ran_;
  std::set<std::string> callers_;  ///< The project's functions that were seen to call a wrapper.
  std::map<std::string, Strings> flags_;
  ProjectChecks found_;
};

}  // namespace

const Wrapper& known_cmake_function() {
  static const Wrapper efa =
      Wrapper::parse("add_compile_conftest(prelude, code, macro, else-macro)");
  return efa;
}

ProjectChecks read_cmake_project(const Project& project, const ImportOptions& options,
                                 Context& context) {
  return TraceReader(project, options, context).read();
}

}  // namespace kfeat
