#include "import/autoconf/configure_script.hpp"

#include "import/autoconf/kernel_variables.hpp"
#include "import/autoconf/shell_values.hpp"
#include "import/autoconf/wrapper_body.hpp"
#include "import/checks/test_program.hpp"

namespace kfeat {
namespace {

// How the script gets to a command.
struct Way {
  Branch branch;
  std::string doubt;          ///< The innermost shell condition that only a run would decide.
  std::string ruled_out;      ///< The first condition that the variables decide against it.
  bool about_kernel = false;  ///< Whether a condition looks at the kernel, or at a check's result.
};

std::string shortened(const std::string& text) {
  constexpr size_t kWidth = 100;
  return text.size() <= kWidth ? text : text.substr(0, text.rfind(' ', kWidth)) + " ...";
}

// What ties a check's source to its result.
std::string key_of(const Mark& mark) {
  return std::string(trim(mark.field(0)));
}

std::string name_of(const Mark& mark) {
  const std::string key = key_of(mark);
  return std::string(trim(std::string_view(key).substr(key.starts_with('?') ? 1 : 0)));
}

// A check's source, and the way to where the script writes it.
struct WrittenSource {
  Check check;
  Way way;
};

// The source that a result reads: the last one written, unless that may not have happened.
Check source_in_force(const std::vector<WrittenSource>& sources, const Way& reader) {
  // Nothing under such a reader is converted anyway.
  if (!reader.doubt.empty() || !reader.ruled_out.empty()) return sources.back().check;
  const auto excluded = [&](Outcome one) {
    return has(reader.branch, Outcome{one.check, !one.yes});
  };
  const auto implied = [&](Outcome one) { return has(reader.branch, one); };
  const WrittenSource* unsure = nullptr;
  for (auto source = sources.rbegin(); source != sources.rend(); ++source) {
    const Way& way = source->way;
    if (!way.ruled_out.empty() || std::ranges::any_of(way.branch, excluded)) continue;
    if (unsure != nullptr && static_cast<const Question&>(unsure->check) != source->check) break;
    if (way.doubt.empty() && std::ranges::all_of(way.branch, implied)) return source->check;
    unsure = &*source;
  }
  WrittenSource last = unsure != nullptr ? *unsure : sources.back();
  const std::string& condition = unsure != nullptr ? last.way.doubt : last.way.ruled_out;
  last.check.obstacle = "this source for it is written only " +
                        (condition.empty() ? "for one result of another check" : "if " + condition);
  return last.check;
}

class ConfigureFollower {
 public:
  ConfigureFollower(const MarkedScript& marked, MarkPlaces places, const ImportOptions& options)
      : marked_(marked), places_(std::move(places)) {
    for (const auto& [name, value] : options.variables) values_.fix(name, value);
    for (const auto& mark : marked.marks) {
      if (mark.kind == "usual")
        values_.expect(mark.field(0), mark.field(1), !mark.field(2).empty());
      if (mark.kind == "empty") values_.assigned[mark.field(0)] = "";
      if (mark.kind == "undefined") append(undefined_, words(mark.field(0)));
    }
  }

  ProjectChecks follow() {
    walk(parse_shell_script(marked_.script), {});
    for (const auto& mark : marked_.marks) {
      if (mark.kind != "result" || followed_.contains(&mark)) continue;
      project_.checks.push_back({{{}, name_of(mark), "", places_.of(mark, name_of(mark))},
                                 "its result is read inside a quotation, or inside another check"});
    }
    if (!values_.taken.empty()) {
      project_.notes.push_back(
          fmt::format("configure's variables are taken to be as in a default build: {}.",
                      join({values_.taken.begin(), values_.taken.end()}, " ")));
    }
    return std::move(project_);
  }

 private:
  void walk(const ShellCommands& commands, const Way& way) {
    using Form = ShellCommand::Form;
    for (const auto& command : commands) {
      switch (command.form) {
        case Form::simple:
          run(command, way);
          break;
        case Form::group:
          walk(command.arms[0].body, way);
          break;
        case Form::ifs:
        case Form::cases:
          if (!walk_marked_if(command, way)) walk_arms(command, way);
          break;
        case Form::chain:
          walk_chain(command, way);
          break;
        case Form::unclear:
          walk_maybe(command.arms[0].body, in_doubt(way, command.arms[0].text));
          break;
      }
    }
  }

  void walk_chain(const ShellCommand& chain, Way way) {
    walk(chain.arms[0].body, way);
    for (size_t i = 1; i < chain.arms.size(); ++i) {
      way = in_doubt(way, chain.words[0]);
      way.about_kernel = way.about_kernel || kernel_.is_about_kernel("$?");
      walk_maybe(chain.arms[i].body, way);
    }
  }

  void walk_maybe(const ShellCommands& commands, const Way& way) {
    const auto before = values_.assigned;
    const KernelVariables kernel_before = kernel_;
    walk(commands, way);
    values_.merge(before);
    kernel_.merge(kernel_before);
  }

  // Walks branches of which one is taken, and keeps the values that all of them leave.
  void walk_either(const std::vector<std::pair<const ShellCommands*, Way>>& branches) {
    const auto before = values_.assigned;
    std::optional<ShellValues::Assigned> after;
    const KernelVariables kernel_before = kernel_;
    KernelVariables kernel_after;
    for (const auto& [commands, way] : branches) {
      values_.assigned = before;
      kernel_ = kernel_before;
      walk(*commands, way);
      kernel_after.merge(kernel_);
      if (!way.ruled_out.empty()) continue;
      if (after) values_.merge(*after);
      after = std::move(values_.assigned);
    }
    values_.assigned = after.value_or(before);
    kernel_ = std::move(kernel_after);
  }

  Way in_doubt(Way way, const std::string& condition) const {
    way.doubt = shortened(condition);
    way.about_kernel = way.about_kernel || kernel_.is_about_kernel(condition);
    return way;
  }

  void walk_arms(const ShellCommand& command, Way rest) {
    static const ShellCommands kNothing;
    std::vector<std::pair<const ShellCommands*, Way>> branches;
    for (const auto& arm : command.arms) {
      // Walking the test changes what $? stands for.
      const bool looks = kernel_.is_about_kernel(arm.text);
      walk(arm.test, {.doubt = rest.doubt, .ruled_out = rest.ruled_out});
      const auto taken = !arm.patterns.empty() ? values_.matches(command.words[0], arm.patterns)
                         : arm.test.empty()    ? true
                                               : values_.holds(arm.test);
      rest.about_kernel = rest.about_kernel || (looks && !taken);
      Way way = taken ? rest : in_doubt(rest, arm.text);
      if (taken == false && way.ruled_out.empty()) way.ruled_out = shortened(arm.text);
      branches.emplace_back(&arm.body, way);
      if (!taken) rest = in_doubt(rest, "not " + arm.text);
      if (taken == true && rest.ruled_out.empty()) rest.ruled_out = shortened("not " + arm.text);
    }
    // An `if` always has an arm for `else`, but a `case` may match nothing.
    if (command.form == ShellCommand::Form::cases) branches.emplace_back(&kNothing, rest);
    walk_either(branches);
  }

  // An `if` whose condition is a mark holds a result's branches, or a wrapper's own expansion.
  bool walk_marked_if(const ShellCommand& command, const Way& way) {
    const Mark* mark = command.arms.empty() ? nullptr : marked_.find(command.arms[0].text);
    if (mark == nullptr || (mark->kind != "result" && mark->kind != "written")) return false;
    if (mark->kind == "written") {
      add_written_program(*mark, WrapperBody(command.arms[0].body), way);
      return true;
    }
    followed_.insert(mark);
    const size_t check = check_for_result(*mark, way);
    std::vector<std::pair<const ShellCommands*, Way>> branches;
    for (const bool yes : {true, false}) {
      branches.emplace_back(&command.arms[yes ? 0 : 1].body, way);
      branches.back().second.branch.push_back({check, yes});
    }
    walk_either(branches);
    return true;
  }

  size_t check_for_result(const Mark& mark, const Way& way) {
    const std::string name = name_of(mark);
    Check check;
    if (const auto found = written_.find(key_of(mark)); found != written_.end()) {
      check = source_in_force(found->second, way);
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

  void run(const ShellCommand& command, const Way& way) {
    Strings others;
    for (const auto& word : command.words) {
      const Mark* mark = marked_.find(word);
      if (mark != nullptr) run_mark(*mark, way);
      if (mark == nullptr && !has(Strings{":", "true", "$as_nop"}, word)) others.push_back(word);
    }
    kernel_.note(others, values_.assign(command, way.ruled_out.empty()),
                 way.ruled_out.empty() && (way.about_kernel || !way.branch.empty()));
    if (way.branch.empty() || others.empty() || !way.ruled_out.empty()) return;
    // One entry for a check is enough to send the reader there.
    if (!noted_.insert(way.branch.back().check).second) return;
    project_.actions.push_back(
        {.type = Action::Type::other,
         .branch = way.branch,
         .place = project_.checks[way.branch.back().check].place,
         .obstacle = fmt::format("its result also runs shell commands, such as `{}`",
                                 shortened(join(words(join(others, " ")), " ")))});
  }

  void run_mark(const Mark& mark, const Way& way) {
    if (mark.kind == "message") {
      message_ = mark.field(0);
    } else if (mark.kind == "define" || (mark.kind == "stop" && !way.branch.empty())) {
      add_action(mark, way);
    } else if (mark.kind == "program") {
      keep(mark, program_check(mark.field(1), mark.field(2), words(mark.field(3)), mark.field(4)),
           way);
    } else if (mark.kind == "question") {
      add_question(mark, way);
    } else if (mark.kind == "refuse") {
      keep(mark, {{}, mark.field(1)}, way);
    }
  }

  // Stands in for the place of a name that m4 puts together, and that no line has.
  std::string last_check_place(const Way& way) const {
    return way.branch.empty() ? "" : project_.checks[way.branch.back().check].place;
  }

  void add_action(const Mark& mark, const Way& way) {
    Action action{.branch = way.branch, .reached = way.ruled_out.empty()};
    if (mark.kind == "stop") {
      action.type = Action::Type::stop;
      action.doc = mark.field(0);
      action.place = last_check_place(way);
    } else {
      action.macro = trim(mark.field(0));
      action.value = trim(mark.field(1));
      action.doc = mark.field(2);
      action.place = places_.of(mark, action.name(), last_check_place(way));
    }
    bool about_kernel = way.about_kernel || !way.branch.empty();
    if (mark.field(3) == "shell") {
      about_kernel = about_kernel || kernel_.is_about_kernel(action.value);
      for (std::string* text : {&action.macro, &action.value}) {
        const auto filled = values_.expand_text(*text);
        if (!filled) action.obstacle = "its definition needs " + values_.unknown;
        *text = filled.value_or(*text);
      }
    }
    if (!way.doubt.empty()) action.obstacle = fmt::format("it depends on the shell: {}", way.doubt);
    if (!action.reached)
      action.obstacle = fmt::format("configure gets there only if {}", way.ruled_out);
    // A macro that has nothing to do with the kernel is no check, and so nothing to convert.
    if (!about_kernel) action.obstacle.clear();
    project_.actions.push_back(std::move(action));
  }

  // Fills in the shell's variables, or notes in the check why that cannot be done.
  std::string expanded(const std::string& text, std::string_view what, Check& check) {
    const auto filled = values_.expand_text(text);
    if (!filled && check.obstacle.empty())
      check.obstacle = fmt::format("{} {}", what, values_.unknown);
    return filled.value_or("");
  }

  void set_flags(Check& check, const std::string& flags) {
    const Strings all = words(expanded(flags, "its flags need", check));
    decide_with_flags(check, all);
  }

  Check program_check(const std::string& program, const std::string& flags, const Strings& options,
                      const std::string& include_flags) {
    Check check;
    static_cast<Question&>(check) = question_of_program(
        has(options, "shell") ? expanded(program, "its C needs", check) : program, undefined_);
    set_flags(check, flags);
    if (!trim(expanded(include_flags, "its include path needs", check)).empty())
      check.obstacle = "it puts folders of its own before the kernel's headers";
    check.link = has(options, "link");
    if (has(options, "confdefs")) check.actions_seen = project_.actions.size();
    return check;
  }

  void add_written_program(const Mark& mark, const WrapperBody& body, const Way& way) {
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
    const bool takes_flags = has(shell_variables_in(body.text), "EXTRA_KCFLAGS");
    Check check =
        program_check(body.program.value_or(given),
                      mark.field(4) + (takes_flags ? " $EXTRA_KCFLAGS" : ""), options, "");
    if (!body.obstacle.empty()) check.obstacle = body.obstacle;
    keep(mark, std::move(check), way);
    for (const ShellCommand* command : body.simple_commands) {
      kernel_.note(command->words, ShellValues().assign(*command), true);
      for (const auto& word : command->words) {
        if (const Mark* inner = marked_.find(word)) list_inner_mark(*inner, mark, way);
      }
    }
  }

  // What a wrapper does by itself hangs on its own shell code, which is not followed.
  void list_inner_mark(const Mark& inner, const Mark& wrapper, const Way& way) {
    if (inner.kind == "stop") {
      project_.add({{{}, "", "", places_.of(inner, "AC_MSG_ERROR")},
                    "the wrapper's own body may stop configure"});
    }
    if (inner.kind != "define") return;
    const bool has_role = has(words(wrapper.field(6)), trim(inner.field(0)));
    if (has_role && trim(inner.field(1)) == "1") return;
    add_action(inner, way);
    Action& action = project_.actions.back();
    action.obstacle = "it is defined in the wrapper's own body, and no role says when";
    // Its name may be put together from the arguments, and so stand nowhere.
    action.place = written_.at(key_of(wrapper)).back().check.place;
  }

  void add_question(const Mark& mark, const Way& way) {
    static const std::map<std::string, Kind> kKinds = {{"exported", Kind::exported},
                                                       {"kconfig", Kind::kconfig},
                                                       {"constant", Kind::constant},
                                                       {"header", Kind::header},
                                                       {"gate", Kind::gate}};
    Check check;
    check.kind = kKinds.at(mark.field(1));
    check.subject = trim(expanded(mark.field(2), "its subject needs", check));

    if (check.kind == Kind::header) {
      check.own_includes = {"linux/kernel.h", check.subject};
      check.header_errors_are_no = true;
      set_flags(check, mark.field(3));
    }
    keep(mark, std::move(check), way);
  }

  // Keeps the check until a result asks for it by name.
  void keep(const Mark& mark, Check check, const Way& way) {
    check.name = name_of(mark);
    // The macros that ask for an option put CONFIG_ before its name.
    const std::string word = check.name.substr(check.name.starts_with("CONFIG_") ? 7 : 0);
    check.place = word.empty() ? places_.of_next_unnamed(mark)
                               : places_.of(mark, word, last_check_place(way));
    auto& sources = written_[key_of(mark)];
    // A check without a name is read at once, and never again.
    if (word.empty()) sources.clear();
    sources.push_back({std::move(check), way});
  }

  const MarkedScript& marked_;
  MarkPlaces places_;
  ProjectChecks project_;
  ShellValues values_;
  std::map<std::string, std::vector<WrittenSource>> written_;
  std::set<const Mark*> followed_;
  std::set<size_t> noted_;  ///< The checks whose branches were seen to run shell commands.
  std::string message_;     ///< What configure last said that it is checking.
  Strings undefined_;       ///< Macros that snippets test, and that make no difference under kfeat.
  KernelVariables kernel_;
};

}  // namespace

ProjectChecks follow_configure(const MarkedScript& marked, MarkPlaces places,
                               const ImportOptions& options) {
  return ConfigureFollower(marked, std::move(places), options).follow();
}

}  // namespace kfeat
