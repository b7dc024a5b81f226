#include "import/autoconf/configure_script.hpp"

#include "import/autoconf/guard.hpp"
#include "import/autoconf/header_text.hpp"
#include "import/autoconf/kernel_variables.hpp"
#include "import/autoconf/shell_values.hpp"
#include "import/autoconf/wrapper_body.hpp"
#include "import/checks/known_projects.hpp"
#include "import/checks/test_program.hpp"

namespace kfeat {
namespace {

// The value of each variable that puts the chosen RDMA stack on the include path.
constexpr const char* kStackFlag = "-I<o2ib>";

std::string shortened(const std::string& text) {
  constexpr size_t kWidth = 100;
  return text.size() <= kWidth ? text : text.substr(0, text.rfind(' ', kWidth)) + " ...";
}

// A check's source and its result are two marks, which have this key in common.
std::string key_of(const Mark& mark) {
  return std::string(trim(mark.field(0)));
}

std::string name_of(const Mark& mark) {
  const std::string key = key_of(mark);
  return std::string(trim(std::string_view(key).substr(key.starts_with('?') ? 1 : 0)));
}

// Whether a result leads there: that of a known check, a cached one, or that of a build or a search
// which the script does itself. A mere test for the kernel's folder does not count.
bool follows_check(const Guard& guard) {
  return !guard.branch.empty() ||
         (guard.about_kernel &&
          contains_any(guard.undecided, {"_cv_", " M=", " SUBDIRS=", "$?", "grep", "GREP"}));
}

class ConfigureFollower {
 public:
  ConfigureFollower(const MarkedScript& marked, MarkPlaces places, const ImportOptions& options)
      : marked_(marked), places_(std::move(places)) {
    for (const auto& [name, value] : options.variables) values_.set_given(name, value);
    const KnownProjects& known = known_projects();
    for (const auto& [name, value] : known.usual_values) values_.set_usual(name, value, false);
    for (const auto& [name, value] : known.system_values) values_.set_usual(name, value, true);
    for (const auto& name : known.empty_variables) values_.assigned[name] = "";
    for (const auto& name : known.stack_variables) values_.set_fixed(name, kStackFlag);
  }

  ProjectChecks follow() {
    walk(parse_shell_script(marked_.script), {});
    for (const auto& mark : marked_.marks) {
      if (mark.kind != "result" || walked_results_.contains(&mark)) continue;
      project_.checks.push_back({{{}, name_of(mark), "", places_.of(mark, name_of(mark))},
                                 "its result is read inside a quotation, or inside another check"});
    }
    add_template_macros(marked_, places_, project_.actions);
    if (!values_.assumptions.empty()) {
      project_.notes.push_back(
          fmt::format("configure's variables are taken to be as in a default build: {}.",
                      join({values_.assumptions.begin(), values_.assumptions.end()}, " ")));
    }
    return std::move(project_);
  }

 private:
  void walk(const ShellCommands& commands, const Guard& outer) {
    using Form = ShellCommand::Form;
    for (const auto& command : commands) {
      Guard guard = outer;
      if (!command.output.empty()) guard.output = command.output;
      switch (command.form) {
        case Form::simple:
          run(command, guard);
          break;
        case Form::group:
          walk(command.arms[0].body, guard);
          break;
        case Form::ifs:
        case Form::cases:
          if (!walk_marked_if(command, guard)) walk_arms(command, guard);
          break;
        case Form::chain:
          walk_chain(command, guard);
          break;
        case Form::unclear:
          walk_maybe(command.arms[0].body, under_undecided(guard, command.arms[0].text));
          if (!command.words.empty()) functions_[command.words.back()] = command.arms.data();
          break;
      }
    }
  }

  void walk_chain(const ShellCommand& chain, Guard guard) {
    walk(chain.arms[0].body, guard);
    for (size_t i = 1; i < chain.arms.size(); ++i) {
      guard = under_undecided(guard, chain.words[0]);
      guard.about_kernel = guard.about_kernel || kernel_.is_about_kernel("$?");
      walk_maybe(chain.arms[i].body, guard);
    }
  }

  // Walks commands that may or may not run, and forgets the values that they change.
  void walk_maybe(const ShellCommands& commands, const Guard& guard) {
    const auto before = values_.assigned;
    const KernelVariables kernel_before = kernel_;
    walk(commands, guard);
    values_.merge(before);
    kernel_.merge(kernel_before);
  }

  // Walks branches of which one is taken, and keeps the values that all of them leave.
  void walk_either(const std::vector<std::pair<const ShellCommands*, Guard>>& branches) {
    const auto before = values_.assigned;
    std::optional<ShellValues::Assigned> after;
    const KernelVariables kernel_before = kernel_;
    KernelVariables kernel_after;
    const std::string message_before = message_;
    bool same_message = true;
    for (const auto& [commands, guard] : branches) {
      message_ = message_before;
      values_.assigned = before;
      kernel_ = kernel_before;
      walk(*commands, guard);
      kernel_after.merge(kernel_);
      same_message = same_message && message_ == message_before;
      if (!guard.false_condition.empty()) continue;
      if (after) values_.merge(*after);
      after = std::move(values_.assigned);
    }
    values_.assigned = after.value_or(before);
    kernel_ = std::move(kernel_after);
    if (!same_message) message_.clear();
  }

  Guard under_undecided(Guard guard, const std::string& condition) const {
    guard.undecided = shortened(condition);
    guard.about_kernel = guard.about_kernel || kernel_.is_about_kernel(condition);
    return guard;
  }

  void walk_arms(const ShellCommand& command, Guard rest) {
    static const ShellCommands kNothing;
    std::vector<std::pair<const ShellCommands*, Guard>> branches;
    bool surely_matches = false;
    for (const auto& arm : command.arms) {
      // Walking the test changes what $? stands for.
      const bool looks_at_kernel = kernel_.is_about_kernel(arm.text);
      walk(arm.test, {.undecided = rest.undecided, .false_condition = rest.false_condition});
      const auto taken = !arm.patterns.empty() ? values_.matches(command.words[0], arm.patterns)
                         : arm.test.empty()    ? true
                                               : values_.holds(arm.test);
      rest.about_kernel = rest.about_kernel || (looks_at_kernel && !taken);
      Guard guard = taken ? rest : under_undecided(rest, arm.text);
      if (taken == false && guard.false_condition.empty())
        guard.false_condition = shortened(arm.text);
      branches.emplace_back(&arm.body, guard);
      surely_matches = surely_matches || taken == true;
      if (!taken) rest = under_undecided(rest, "not " + arm.text);
      if (taken == true && rest.false_condition.empty())
        rest.false_condition = shortened("not " + arm.text);
    }
    // An `if` always has an arm for `else`, but a `case` may match nothing.
    if (command.form == ShellCommand::Form::cases && !surely_matches)
      branches.emplace_back(&kNothing, rest);
    walk_either(branches);
  }

  // An `if` whose condition is a mark holds a result's branches, or a wrapper's own expansion.
  bool walk_marked_if(const ShellCommand& command, const Guard& guard) {
    const Mark* mark = command.arms.empty() ? nullptr : marked_.find(command.arms[0].text);
    if (mark == nullptr || (mark->kind != "result" && mark->kind != "written")) return false;
    if (mark->kind == "written") {
      add_written_program(*mark, WrapperBody(command.arms[0].body), guard);
      return true;
    }
    walked_results_.insert(mark);
    const size_t check = check_for_result(*mark, guard);
    std::vector<std::pair<const ShellCommands*, Guard>> branches;
    for (const bool yes : {true, false}) {
      branches.emplace_back(&command.arms[yes ? 0 : 1].body, guard);
      branches.back().second.branch.push_back({check, yes});
    }
    walk_either(branches);
    return true;
  }

  size_t check_for_result(const Mark& mark, const Guard& guard) {
    const std::string name = name_of(mark);
    Check check;
    if (const auto found = written_.find(key_of(mark)); found != written_.end()) {
      check = source_for_result(found->second, guard);
    } else {
      check.name = name;
      check.place = places_.of(mark, name);
      check.obstacle = "no source was written for it before its result is read";
    }
    if (!mark.field(2).empty()) check.obstacle = mark.field(2);
    check.gpl = check.gpl || !check.link;
    check.doc = trim(mark.field(1)).empty() ? message_ : mark.field(1);
    return project_.add(std::move(check));
  }

  void run(const ShellCommand& command, const Guard& guard) {
    Strings others;
    for (const auto& word : command.words) {
      const Mark* mark = marked_.find(word);
      if (mark != nullptr) run_mark(*mark, guard);
      if (word == "kfeat_answered") message_.clear();
      if (mark == nullptr && !has(Strings{":", "true", "$as_nop", "kfeat_answered"}, word))
        others.push_back(word);
    }
    add_printed_macros(command, guard);
    kernel_.note(others, values_.assign(command, guard.false_condition.empty()),
                 guard.false_condition.empty() && (guard.about_kernel || !guard.branch.empty()));
    if (!others.empty()) walk_function(others, guard);
    if (guard.branch.empty() || others.empty() || !guard.false_condition.empty()) return;
    // One entry for a check is enough to send the reader there.
    if (!run_shell_.insert(guard.branch.back().check).second) return;
    project_.actions.push_back(
        {.type = Action::Type::other,
         .branch = guard.branch,
         .place = project_.checks[guard.branch.back().check].place,
         .obstacle = fmt::format("its result also runs shell commands, such as `{}`",
                                 shortened(join(words(join(others, " ")), " ")))});
  }

  // If the command calls a shell function, follows what that may do.
  void walk_function(const Strings& command, Guard guard) {
    const auto function = functions_.find(command[0]);
    if (function == functions_.end() || command[0].starts_with("as_fn_")) return;
    // It may set a variable whose name it is given. Autoconf's own set no other of the project's.
    for (const auto& word : command) {
      if (is_identifier(word)) values_.forget(word);
    }
    if (command[0].starts_with("ac_fn_")) return;
    guard.about_kernel = guard.about_kernel || kernel_.is_about_kernel(join(command, " "));
    // It is out of the map meanwhile, so that a function that calls itself is walked once.
    auto entry = functions_.extract(function);
    walk_maybe(entry.mapped()->body, under_undecided(guard, entry.mapped()->text));
    functions_.insert(std::move(entry));
  }

  void add_printed_macros(const ShellCommand& command, const Guard& guard) {
    for (const auto& macro : macros_printed(command, guard.output)) {
      std::string text = join(command.words, " ");
      for (const auto& document : command.documents) text += "\n" + document->text;
      const bool about_kernel =
          guard.about_kernel || !guard.branch.empty() || kernel_.is_about_kernel(text);
      if (!about_kernel && !is_identifier(macro)) continue;
      const std::string word = is_identifier(macro) ? macro : guard.output;
      project_.actions.push_back(
          {.branch = guard.branch,
           .macro = macro,
           .place = places_.of({}, word, last_check_place(guard)),
           .obstacle = about_kernel ? "a shell command writes it, and not AC_DEFINE" : "",
           .reached = guard.false_condition.empty()});
    }
  }

  void run_mark(const Mark& mark, const Guard& guard) {
    if (mark.kind == "message") {
      message_ = mark.field(0);
    } else if (mark.kind == "define" || (mark.kind == "stop" && follows_check(guard))) {
      add_action(mark, guard);
    } else if (mark.kind == "program") {
      keep_source(mark,
                  program_check(mark.field(1), mark.field(2), words(mark.field(3)), mark.field(4)),
                  guard);
    } else if (mark.kind == "question") {
      add_question(mark, guard);
    } else if (mark.kind == "refuse") {
      keep_source(mark, {{}, mark.field(1)}, guard);
    }
  }

  // The place to report for a name that m4 puts together from parts, so that no line holds it.
  std::string last_check_place(const Guard& guard) const {
    return guard.branch.empty() ? "" : project_.checks[guard.branch.back().check].place;
  }

  void add_action(const Mark& mark, const Guard& guard) {
    Action action{.branch = guard.branch, .reached = guard.false_condition.empty()};
    if (mark.kind == "stop") {
      action.type = Action::Type::stop;
      action.doc = mark.field(0);
      action.place = guard.branch.empty() ? places_.of(mark, first_line(trim(action.doc)))
                                          : last_check_place(guard);
    } else {
      action.macro = trim(mark.field(0));
      action.value = trim(mark.field(1));
      action.doc = mark.field(2);
      action.place = places_.of(mark, action.name(), last_check_place(guard));
    }
    bool about_kernel = guard.about_kernel || !guard.branch.empty();
    if (mark.field(3) == "shell") {
      about_kernel = about_kernel || kernel_.is_about_kernel(action.value);
      for (std::string* text : {&action.macro, &action.value}) {
        const auto filled = values_.expand_text(*text);
        if (!filled) action.obstacle = "its definition needs " + values_.last_unknown;
        *text = filled.value_or(*text);
      }
    }
    if (!guard.undecided.empty())
      action.obstacle = fmt::format("it depends on the shell: {}", guard.undecided);
    if (!action.reached)
      action.obstacle = fmt::format("configure gets there only if {}", guard.false_condition);
    // A macro that has nothing to do with the kernel is no check, and so nothing to convert.
    if (!about_kernel) action.obstacle.clear();
    project_.actions.push_back(std::move(action));
  }

  // Fills in the shell's variables, or notes in the check why that cannot be done.
  std::string expanded(const std::string& text, std::string_view what, Check& check) {
    const auto filled = values_.expand_text(text);
    if (!filled && check.obstacle.empty())
      check.obstacle = fmt::format("{} {}", what, values_.last_unknown);
    return filled.value_or("");
  }

  void set_flags(Check& check, const std::string& flags) {
    const Strings all = words(expanded(flags, "its flags need", check));
    decide_with_flags(check, all);
  }

  // A check has an OFED's headers only if these flags give them to it.
  void set_include_path(Check& check, const std::string& flags) {
    Strings all = words(expanded(flags, "its include path needs", check));
    check.own_stack = std::erase(all, kStackFlag) == 0;
    if (!all.empty()) check.obstacle = "it puts folders of its own before the kernel's headers";
  }

  Check program_check(const std::string& program, const std::string& flags, const Strings& options,
                      const std::string& include_flags) {
    Check check;
    static_cast<Question&>(check) = question_of_program(
        has(options, "shell") ? expanded(program, "its C needs", check) : program,
        known_projects().undefined_macros);
    set_flags(check, flags);
    set_include_path(check, include_flags);
    check.link = has(options, "link");
    if (has(options, "confdefs")) check.actions_seen = project_.actions.size();
    return check;
  }

  void add_written_program(const Mark& mark, const WrapperBody& body, const Guard& guard) {
    Strings options = words(mark.field(5));
    if (contains(body.text, "confdefs.h")) options.emplace_back("confdefs");
    if (body.program) {
      options.emplace_back("shell");
    } else {
      append_new(project_.notes,
                 "Where a macro writes its file in no here-document, that file is taken to be "
                 "linux/module.h, the prelude, and the code in main().");
    }
    const std::string given =
        mark.field(3).empty() ? usual_program(mark.field(1), mark.field(2)) : mark.field(3);
    std::string flags = mark.field(4);
    for (const auto& name : known_projects().flag_variables) {
      if (has(shell_variables_in(body.text), name)) flags += " $" + name;
    }
    Check check = program_check(body.program.value_or(given), flags, options, "");
    // A known project's file says how its checks are built, and those have names.
    if (key_of(mark).empty() && check.obstacle.empty())
      check.obstacle = body.difference_from(check);
    if (key_of(mark).empty() && contains_any(lower_case(body.text), {"ofed", "ofa_", "o2ib"})) {
      check.own_stack = false;
      append_new(project_.notes,
                 "Where a wrapper or its check names an OFED, it is taken to have that OFED's "
                 "headers.");
    }
    if (!body.obstacle.empty()) check.obstacle = body.obstacle;
    keep_source(mark, std::move(check), guard);
    for (const ShellCommand* command : body.simple_commands) {
      kernel_.note(command->words, ShellValues().assign(*command), true);
      for (const auto& word : command->words) {
        if (const Mark* inner = marked_.find(word)) list_inner_mark(*inner, mark, guard);
      }
    }
  }

  // An AC_DEFINE or AC_MSG_ERROR in a wrapper's own body depends on the wrapper's shell code, which
  // is not followed. So it is listed as not converted.
  void list_inner_mark(const Mark& inner, const Mark& wrapper, const Guard& guard) {
    if (inner.kind == "stop") {
      project_.add({{{}, "", "", places_.of(inner, "AC_MSG_ERROR")},
                    "the wrapper's own body may stop configure"});
    }
    if (inner.kind != "define") return;
    const bool has_role = has(words(wrapper.field(6)), trim(inner.field(0)));
    if (has_role && trim(inner.field(1)) == "1") return;
    add_action(inner, guard);
    Action& action = project_.actions.back();
    action.obstacle = "it is defined in the wrapper's own body, and no role says when";
    // The macro's name may be put together from the arguments, so the check's place is reported.
    action.place = written_.at(key_of(wrapper)).back().check.place;
  }

  void add_question(const Mark& mark, const Guard& guard) {
    static const std::map<std::string, Kind> kKinds = {{"exported", Kind::exported},
                                                       {"kconfig", Kind::kconfig},
                                                       {"constant", Kind::constant},
                                                       {"header", Kind::header},
                                                       {"gate", Kind::gate}};
    Check check;
    check.kind = kKinds.at(mark.field(1));
    check.subject = trim(expanded(mark.field(2), "its subject needs", check));
    if (check.kind != Kind::gate) set_include_path(check, mark.field(4));
    if (check.kind == Kind::header) {
      check.own_includes = {"linux/kernel.h", check.subject};
      check.header_errors_are_no = true;
      set_flags(check, mark.field(3));
    }
    keep_source(mark, std::move(check), guard);
  }

  // Keeps the check until a result asks for it by name.
  void keep_source(const Mark& mark, Check check, const Guard& guard) {
    check.name = name_of(mark);
    // The macros that ask for an option put CONFIG_ before its name.
    const std::string word = check.name.substr(check.name.starts_with("CONFIG_") ? 7 : 0);
    check.place = word.empty() ? places_.of_next_unnamed(mark)
                               : places_.of(mark, word, last_check_place(guard));
    auto& sources = written_[key_of(mark)];
    // A check without a name is read at once, and never again.
    if (word.empty()) sources.clear();
    sources.push_back({std::move(check), guard});
  }

  const MarkedScript& marked_;
  MarkPlaces places_;
  ProjectChecks project_;
  ShellValues values_;
  std::map<std::string, std::vector<WrittenSource>> written_;
  std::set<const Mark*> walked_results_;  ///< The marks of the results whose branches were walked.
  std::set<size_t> run_shell_;  ///< The checks whose branches were seen to run shell commands.
  std::string message_;         ///< What configure last said that it is checking.
  KernelVariables kernel_;
  std::map<std::string, const ShellArm*> functions_;  ///< The shell functions defined so far.
};

}  // namespace

ProjectChecks follow_configure(const MarkedScript& marked, MarkPlaces places,
                               const ImportOptions& options) {
  return ConfigureFollower(marked, std::move(places), options).follow();
}

}  // namespace kfeat
