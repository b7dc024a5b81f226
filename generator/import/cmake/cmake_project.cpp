#include "import/cmake/cmake_project.hpp"

#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "base/support/json.hpp"
#include "base/support/resources.hpp"
#include "import/checks/build_tool.hpp"
#include "import/checks/known_projects.hpp"
#include "import/checks/test_program.hpp"
#include "import/cmake/cmake_effects.hpp"
#include "import/cmake/cmake_text.hpp"
#include "import/cmake/cmake_variables.hpp"

namespace kfeat {
namespace {

// The files that one check wrote, by their names.
struct CheckFiles {
  std::map<std::string, std::string> texts;
  std::string obstacle;  ///< Why they may differ in a real build; empty if they cannot.
};

bool is_makefile(const std::string& name) {
  return name.starts_with("Makefile") || name.starts_with("Kbuild");
}

std::string needs_variable(const std::string& name) {
  return fmt::format("it needs ${{{}}}, which comes from the machine or is set under a condition",
                     name);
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
    for (const auto& [name, known] : known_projects().cmake) wrappers_.emplace(name, known.wrapper);
    for (const auto& file : project.files)
      written_[project.root / file] = written_calls(read_input(project.root / file));
  }

  ProjectChecks read() {
    trace();
    unsure_.note_all_skipped(written_, ran_, options_.variables);
    for (const auto& [file, calls] : written_) {
      for (const auto& [line, call] : calls) {
        if (call.name == "option" || (call.name == "set" && has(call.arguments, "BOOL")))
          option_words_.push_back(call.arguments.empty() ? "" : call.arguments[0]);
      }
    }
    CallStack stack;
    std::optional<std::pair<CallStack, CheckFiles>> check;  // The one that is being written.
    for (const TracedCall& call : calls_) {
      // CMake 3.22 shows these one level too far out.
      if (call.name == "else" || call.name == "elseif") continue;
      if (check && call.depth <= check->first.back()->depth) {
        add_check(check->first, check->second);
        check.reset();
      }
      while (!stack.empty() && stack.back()->depth >= call.depth) stack.pop_back();
      stack.push_back(&call);
      if (!check && wrappers_.contains(call.name))
        check.emplace(stack, CheckFiles{.obstacle = obstacle_in_arguments(stack)});
      if (check) note_file(stack, check->second);
      add_plain_definitions(stack, check ? check->first.back() : nullptr);
      if (!check && call.name == "configure_file" && call.written != nullptr) {
        add_template(call.file, call.arguments, place(stack), obstacle_in_conditions(stack, true));
      }
      unsure_.note(stack);
    }
    if (check) add_check(check->first, check->second);
    add_calls_that_did_not_run();
    for (const auto& [file, line] : errors_after_results(results_, written_, calls_)) {
      found_.actions.push_back({.type = Action::Type::stop,
                                .place = place(file, line),
                                .obstacle = "it stops CMake for a result of a check"});
    }
    found_.text = std::make_shared<CMakeText>(project_, written_, wrapper_names(), found_);
    return std::move(found_);
  }

 private:
  std::set<std::string> wrapper_names() const {
    std::set<std::string> names;
    for (const auto& entry : wrappers_) names.insert(entry.first);
    return names;
  }

  void trace() {
    write_file(folder_ / "hook.cmake", resource("generator/import/cmake/hook.cmake"));
    Command command{{"cmake", "-S", project_.root, "-B", folder_ / "build", "-Wno-dev",
                     "--trace-expand", "--trace-format=json-v1",
                     "--trace-redirect=" + (folder_ / "trace").string(),
                     "-DCMAKE_PROJECT_INCLUDE=" + (folder_ / "hook.cmake").string(),
                     "-DKFEAT_COPIES=" + (folder_ / "copies").string()}};
    // Without this, CMake 4 refuses a project that was written for a release before 3.5.
    command.argv.emplace_back("-DCMAKE_POLICY_VERSION_MINIMUM=3.5");
    for (const auto& [name, value] : options_.variables)
      command.argv.push_back(fmt::format("-D{}={}", name, value));
    run_build_tool(command, "cmake", context_);
    const std::string text = read_file(folder_ / "trace");
    // Before CMake 3.23 there is only `frame`, which starts again in each folder.
    std::vector<int> folder_depths = {0};
    for (const auto line : lines(text)) {
      const Json json = parse_json(line, "CMake's trace");
      if (!json.contains("cmd")) continue;
      calls_.push_back({lower_case(text_at(json, "cmd")), texts_at(json, "args"),
                        text_at(json, "file"), json.value("line", 0), json.value("frame", 0)});
      TracedCall& call = calls_.back();
      if (call.arguments == Strings{"kfeat_folder_ends"} && folder_depths.size() > 1)
        folder_depths.pop_back();
      call.depth = json.value("global_frame", folder_depths.back() + call.depth);
      if (call.name == "_add_subdirectory") folder_depths.push_back(call.depth);
      call.file = call.file.lexically_normal();
      ran_.emplace(call.file, call.line);
      const auto file = written_.find(call.file);
      if (file != written_.end() && file->second.contains(call.line))
        call.written = &file->second.at(call.line);
      if (call.written == nullptr) continue;
      const auto real = real_arguments(call.arguments, *call.written);
      call.has_unsplit_arguments = !real;
      if (real) call.arguments = *real;
    }
  }

  std::string place(const fs::path& file, int line) const {
    return fmt::format(
        "{}:{}",
        (project_.shown_root / file.lexically_relative(project_.root)).lexically_normal().string(),
        line);
  }

  // The place of the innermost command of the stack that is not inside a function.
  std::string place(const CallStack& stack) const {
    std::string found;
    for (const TracedCall* call : stack) {
      if (call->written != nullptr && call->written->function.empty())
        found = place(call->file, call->line);
    }
    return found;
  }

  // Names the innermost condition around a command, or is empty. With `ignore_options`, one that
  // tests only the project's own options does not count.
  std::string obstacle_in_conditions(const fs::path& file, const WrittenCall& call,
                                     bool ignore_options) const {
    std::string found;
    for (const int line : call.conditions) {
      const auto is_option_word = [&](const std::string& word) { return has(option_words_, word); };
      if (!ignore_options ||
          !std::ranges::all_of(written_.at(file).at(line).arguments, is_option_word))
        found = "it depends on the condition at " + place(file, line);
    }
    return found;
  }

  std::string obstacle_in_conditions(const CallStack& stack, bool ignore_options = false) const {
    std::string found;
    for (const TracedCall* call : stack) {
      if (call->written == nullptr) continue;
      const std::string own = obstacle_in_conditions(call->file, *call->written, ignore_options);
      if (!own.empty()) found = own;
    }
    return found;
  }

  // Why the last command's arguments may differ in a real build; empty if they cannot.
  std::string obstacle_in_arguments(const CallStack& stack) const {
    Strings texts;
    for (const TracedCall* call : stack) {
      if (call->written == nullptr) continue;
      const Strings& own = call->written->arguments;
      const auto wrapper = wrappers_.find(call->name);
      if (call == stack.back() && call->has_unsplit_arguments)
        return "it cannot be told how CMake splits its arguments";
      const bool has_roles = wrapper != wrappers_.end() &&
                             own.size() == wrapper->second.roles.size() &&
                             own.size() == call->arguments.size();
      for (size_t i = 0; i < own.size(); ++i) {
        if (!has_roles || !has(words("_ doc"), wrapper->second.roles[i])) texts.push_back(own[i]);
      }
    }
    const std::string name = unsure_.first_in(texts);
    return name.empty() ? "" : needs_variable(name);
  }

  // Follows what the last command does to a check's C file or Makefile.
  void note_file(const CallStack& stack, CheckFiles& files) const {
    const TracedCall& call = *stack.back();
    const Strings& arguments = call.arguments;
    const bool copies = call.name == "_configure_file" && arguments.size() > 1 &&
                        is_within(arguments[1], folder_ / "copies");
    if (!copies && !writes_text(call.name, arguments)) return;
    std::string name = fs::path(arguments[1]).filename();
    if (copies) {
      // The hook's copy has the template's name, and the project's own call has the file's.
      const Strings& own = stack[stack.size() - 2]->arguments;
      const std::string output = own.size() > 1 ? fs::path(own[1]).filename() : "";
      if (name.ends_with(".in")) name.resize(name.size() - 3);
      if (output.ends_with(".c") || is_makefile(output)) name = output;
    }
    if (!name.ends_with(".c") && !is_makefile(name)) return;

    std::string obstacle = obstacle_in_conditions(stack);
    std::string variable;
    if (copies && !has(arguments, "COPYONLY")) {
      const fs::path source = stack[stack.size() - 2]->file.parent_path() / arguments[0];
      variable = unsure_.first_in(
          {try_read(project_.root / arguments[0]).value_or(""), try_read(source).value_or("")});
    } else if (call.written != nullptr && call.written->arguments.size() > 1) {
      variable = unsure_.first_in({text_written(call.written->arguments)});
    }
    if (!variable.empty()) obstacle = needs_variable(variable);
    if (arguments[0] == "APPEND" && !files.texts.contains(name))
      obstacle = fmt::format("it appends to {}, whose beginning cannot be seen", name);
    if (arguments[0] != "APPEND") files.texts[name].clear();
    files.texts[name] += copies ? read_input(arguments[1]) : text_written(arguments);
    if (files.obstacle.empty()) files.obstacle = obstacle;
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

  void add_check(const CallStack& stack, const CheckFiles& files) {
    const Strings& arguments = stack.back()->arguments;
    const Wrapper& wrapper = wrappers_.at(stack.back()->name);
    const auto argument = [&](std::string_view role) {
      const size_t index = wrapper.find(role).value_or(arguments.size());
      return index < arguments.size() ? arguments[index] : "";
    };
    const auto entry = known_projects().cmake.find(wrapper.name);
    const KnownFunction* known = entry == known_projects().cmake.end() ? nullptr : &entry->second;
    Check check{.obstacle = files.obstacle};
    std::string program;
    std::optional<Strings> flags;
    for (const auto& [name, text] : files.texts) {
      if (is_makefile(name)) {
        flags = flags_in(text);
      } else if (!std::exchange(program, text).empty()) {
        check.obstacle = "it writes several C files";
      }
    }
    if (program.empty()) {
      program = wrapper.find("source") ? argument("source")
                                       : usual_program(argument("prelude"), argument("code"));
      append_new(found_.notes,
                 fmt::format("{}() writes no C file that can be seen, so that file is taken to be "
                             "linux/module.h, the prelude, and the code in main().",
                             wrapper.name));
    }
    if (!flags && known != nullptr) {
      flags = known->default_cflags;
      append_new(
          found_.notes,
          fmt::format("{}() writes no Makefile that can be seen, so its flags are taken to be {}.",
                      wrapper.name, join(*flags, " ")));
    }
    Strings all = flags.value_or(Strings());
    append(all, known != nullptr ? Strings() : options_.cflags);
    append(all, words(argument("cflags")));
    static_cast<Question&>(check) = question_of_program(program);
    decide_with_flags(check, all);
    check.link = known != nullptr ? known->link : options_.link;
    check.gpl = check.gpl || !check.link;
    check.doc = argument("doc");
    check.name = argument("macro").empty() ? argument("else-macro") : argument("macro");
    check.place = place(stack);
    if (const std::string condition = obstacle_in_conditions(stack); !condition.empty())
      check.obstacle = condition;
    for (size_t i = 0; i < std::min(arguments.size(), wrapper.roles.size()); ++i) {
      if (!has(words("macro else-macro _"), wrapper.roles[i]) || !is_identifier(arguments[i]))
        continue;
      append_new(results_, arguments[i]);
      unsure_.note_result(arguments[i]);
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

  // A macro that the project writes into its header itself, and not as the result of `check`.
  void add_plain_definitions(const CallStack& stack, const TracedCall* check) {
    for (const auto& macro : macros_written(stack.back()->name, stack.back()->arguments)) {
      if (check != nullptr && has(check->arguments, macro)) continue;
      const std::string obstacle = check != nullptr
                                       ? "it is defined inside a check, and no role says when"
                                       : obstacle_in_conditions(stack, true);
      found_.actions.push_back({.macro = macro, .place = place(stack), .obstacle = obstacle});
    }
  }

  // The macros of a template that `configure_file` fills in, in a command of `file`.
  void add_template(const fs::path& file, const Strings& arguments, const std::string& place,
                    const std::string& condition) {
    if (arguments.size() < 2 || arguments[1].ends_with(".c") || has(arguments, "COPYONLY")) return;
    // In a command that did not run, the folder's variable is not filled in.
    const size_t folder = arguments[0].rfind("}/");
    const std::string name = arguments[0].substr(folder == std::string::npos ? 0 : folder + 2);
    const std::string text =
        try_read(file.parent_path() / name).value_or(try_read(project_.root / name).value_or(""));
    for (const auto& [macro, line] : definition_lines(text)) {
      const bool by_variable = line.starts_with("cmakedefine");
      const bool is_flag = line == "cmakedefine " + macro + " 1" || line == "cmakedefine " + macro;
      if (is_flag && has_action_for(macro) && has(results_, macro) && !is_set_by_name(macro))
        continue;
      const std::string variable = unsure_.first_in({by_variable ? "${" + macro + "}" : "", line});
      found_.actions.push_back(
          {.macro = macro,
           .place = place,
           .obstacle = variable.empty() ? condition : needs_variable(variable)});
    }
  }

  bool is_set_by_name(const std::string& variable) const {
    return std::ranges::any_of(written_, [&](const auto& file) {
      return std::ranges::any_of(file.second, [&](const auto& entry) {
        const WrittenCall& call = entry.second;
        return call.name.ends_with("set") && !call.arguments.empty() &&
               call.arguments[0] == variable;
      });
    });
  }

  void add_calls_that_did_not_run() {
    const std::set<std::string> checkers = with_callers(wrapper_names(), written_);
    std::set<std::string> definers;
    std::set<std::string> called;
    for (const auto& [file, calls] : written_) {
      for (const auto& [line, call] : calls) {
        called.insert(call.name);
        if (!macros_written(call.name, call.arguments).empty()) definers.insert(call.function);
      }
    }
    definers = with_callers(definers, written_);
    for (const auto& [file, calls] : written_) {
      for (const auto& [line, call] : calls) {
        // A command in a function that never ran is reported where the function is called. One that
        // only passes the function's arguments on is not a check of its own.
        const bool passes_on = std::ranges::all_of(call.arguments, [](const std::string& text) {
          return text.empty() || contains(text, "${");
        });
        if (ran_.contains({file, line}) || (!call.function.empty() && call.conditions.empty() &&
                                            (called.contains(call.function) || passes_on)))
          continue;
        if (checkers.contains(call.name)) {
          add_skipped_check(file, line, call);
        } else {
          add_skipped_definitions(file, line, call, definers.contains(call.name));
        }
      }
    }
  }

  void add_skipped_check(const fs::path& file, int line, const WrittenCall& call) {
    Check check{{{}, call.name, "", place(file, line)}, obstacle_in_conditions(file, call, false)};
    if (check.obstacle.empty()) check.obstacle = "CMake did not get to it";
    bool is_listed_by_macro = false;
    const auto wrapper = wrappers_.find(call.name);
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      const std::string& macro = call.arguments[i];
      const bool has_role = wrapper != wrappers_.end() && (wrapper->second.find("macro") == i ||
                                                           wrapper->second.find("else-macro") == i);
      const bool is_own = has_role && is_identifier(macro);
      is_listed_by_macro = is_listed_by_macro || is_own;
      // If another check defines the same macro, this action keeps it from being converted in part.
      if (is_own || has_action_for(macro))
        found_.actions.push_back(
            {.macro = macro, .place = check.place, .obstacle = check.obstacle});
    }
    if (!is_listed_by_macro) found_.checks.push_back(std::move(check));
  }

  bool has_action_for(const std::string& macro) const {
    return std::ranges::find(found_.actions, macro, &Action::macro) != found_.actions.end();
  }

  void add_skipped_definitions(const fs::path& file, int line, const WrittenCall& call,
                               bool calls_definer) {
    Strings macros = macros_written(call.name, call.arguments);
    if (calls_definer) macros = {call.arguments.empty() ? call.name + "()" : call.arguments[0]};
    const std::string obstacle = call.conditions.empty() ? "CMake did not get to it"
                                                         : obstacle_in_conditions(file, call, true);
    if (call.name == "configure_file")
      add_template(file, call.arguments, place(file, line), obstacle);
    // Such a function defines whatever macro its caller names.
    const bool passes_on =
        wrappers_.contains(call.function) || (!call.function.empty() && call.conditions.empty());
    for (const auto& macro : macros) {
      if (!passes_on || !macro.starts_with("${"))
        found_.actions.push_back(
            {.macro = macro, .place = place(file, line), .obstacle = obstacle});
    }
  }

  const Project& project_;
  const ImportOptions& options_;
  Context& context_;
  fs::path folder_;
  std::map<std::string, Wrapper> wrappers_;
  WrittenFiles written_;
  std::vector<TracedCall> calls_;
  std::set<WrittenLine> ran_;
  Strings results_;  ///< The variables that may hold the result of a check.
  UnsureVariables unsure_;
  /// The words that a condition may have if it tests only the project's own on/off options.
  Strings option_words_ = words("NOT AND OR");
  std::map<std::string, Strings> flags_;  ///< For the text of each Makefile, the flags it adds.
  ProjectChecks found_;
};

}  // namespace

ProjectChecks read_cmake_project(const Project& project, const ImportOptions& options,
                                 Context& context) {
  return TraceReader(project, options, context).read();
}

}  // namespace kfeat
