#include "import/autoconf/configure_script.hpp"

#include <span>

#include "import/autoconf/check_builder.hpp"
#include "import/autoconf/guard.hpp"
#include "import/autoconf/header_text.hpp"
#include "import/autoconf/kernel_variables.hpp"
#include "import/checks/known_projects.hpp"

namespace kfeat {
namespace {

// Each result that a variable holds doubles the work on the commands that read it.
constexpr size_t kDeepestBranch = 10;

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
  ConfigureFollower(const MarkedScript& marked, MarkPlaces places, const ImportOptions& options,
                    const fs::path& root)
      : marked_(marked), places_(std::move(places)), builder_(values_, root) {
    for (const auto& [name, value] : options.variables) values_.set_given(name, value);
    const KnownProjects& known = known_projects();
    for (const auto& [name, value] : known.usual_values) values_.set_usual(name, value, false);
    for (const auto& [name, value] : known.system_values) values_.set_usual(name, value, true);
    for (const auto& name : known.empty_variables) values_.assigned[name] = "";
    for (const auto& name : known.stack_variables) values_.set_fixed(name, kStackFlags);
    values_.set_fixed("PWD", kProjectFolder);
  }

  ProjectChecks follow() {
    walk(parse_shell_script(marked_.script), {});
    for (const auto& mark : marked_.marks) {
      if (mark.kind != "result" || walked_results_.contains(&mark)) continue;
      project_.checks.push_back({{{}, name_of(mark), "", places_.of(mark, name_of(mark))},
                                 "its result is read inside a quotation, or inside another check"});
    }
    add_template_macros(marked_, places_, project_.actions);
    project_.notes = builder_.notes;
    if (!assumed_conditions_.empty())
      project_.notes.push_back(
          fmt::format("configure's tests are taken to go as in a usual build: {}.",
                      join(assumed_conditions_, ", ")));
    if (!values_.assumptions.empty()) {
      project_.notes.push_back(
          fmt::format("configure's variables are taken to be as in a default build: {}.",
                      join({values_.assumptions.begin(), values_.assumptions.end()}, " ")));
    }
    return std::move(project_);
  }

 private:
  using Commands = std::span<const ShellCommand>;

  void walk(Commands commands, const Guard& outer) {
    for (const auto& command : commands) {
      Guard guard = outer;
      if (!command.output.empty()) guard.output = command.output;
      if (command.in_subshell) {
        auto before = values_.assigned;
        walk_command(command, guard);
        values_.assigned = std::move(before);
      } else {
        walk_command(command, guard);
      }
    }
  }

  void walk_command(const ShellCommand& command, const Guard& guard) {
    using Form = ShellCommand::Form;
    values_.branch = guard.branch;
    switch (command.form) {
      case Form::simple:
        if (!split_at(check_in_source(command), command, guard)) run(command, guard);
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

  // An earlier check whose result the command needs, if it writes the source of another.
  std::optional<size_t> check_in_source(const ShellCommand& command) const {
    const Mark* mark = command.words.size() == 1 ? marked_.find(command.words[0]) : nullptr;
    if (mark == nullptr || mark->kind != "program" || key_of(*mark).empty()) return std::nullopt;
    return values_.open_check(join(mark->fields, " "));
  }

  // Walks a command that depends on an earlier check once for each result, if it can.
  bool split_at(std::optional<size_t> check, const ShellCommand& command, const Guard& guard) {
    if (!check || !guard.is_certain() || guard.branch.size() >= kDeepestBranch) return false;
    walk_result(*check, {&command, 1}, {&command, 1}, guard);
    return true;
  }

  // Walks the branches for a check's result, which the script also keeps in `variable`.
  void walk_result(size_t check, Commands yes, Commands no, const Guard& guard,
                   const std::string& variable = "") {
    if (!variable.empty()) {
      auto sides = std::pair(values_.assigned, values_.assigned);
      sides.first[variable] = "yes";
      sides.second[variable] = "no";
      values_.merge_result(check, sides.first, sides.second);
    }
    std::vector<std::pair<Commands, Guard>> branches = {{yes, guard}, {no, guard}};
    branches[0].second.branch.push_back({check, true});
    branches[1].second.branch.push_back({check, false});
    const auto left = walk_either(branches);
    if (left.size() == 2) values_.merge_result(check, left[0], left[1]);
  }

  void walk_chain(const ShellCommand& chain, Guard guard) {
    list_cached_results(chain.words[0], guard);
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

  // Walks branches of which one is taken, and keeps the values that all of them leave. Returns
  // what each leaves, but for those that are surely not taken.
  std::vector<ShellValues::Assigned> walk_either(
      const std::vector<std::pair<Commands, Guard>>& branches) {
    const auto before = values_.assigned;
    std::vector<ShellValues::Assigned> left;
    const KernelVariables kernel_before = kernel_;
    KernelVariables kernel_after;
    const std::string message_before = message_;
    bool same_message = true;
    for (const auto& [commands, guard] : branches) {
      message_ = message_before;
      values_.assigned = before;
      kernel_ = kernel_before;
      walk(commands, guard);
      kernel_after.merge(kernel_);
      same_message = same_message && message_ == message_before;
      if (guard.false_condition.empty()) left.push_back(std::move(values_.assigned));
    }
    values_.assigned = left.empty() ? before : left[0];
    for (size_t i = 1; i < left.size(); ++i) values_.merge(left[i]);
    kernel_ = std::move(kernel_after);
    if (!same_message) message_.clear();
    return left;
  }

  Guard under_undecided(Guard guard, const std::string& condition) const {
    guard.undecided = shortened(condition);
    guard.about_kernel = guard.about_kernel || kernel_.is_about_kernel(condition);
    return guard;
  }

  std::optional<bool> is_taken(const ShellCommand& command, const ShellArm& arm) {
    if (!arm.patterns.empty()) return values_.matches(command.words[0], arm.patterns);
    if (arm.test.empty()) return true;
    if (const auto holds = values_.holds(arm.test)) return holds;
    for (const auto& [part, holds] : known_projects().usual_conditions) {
      if (!contains(arm.text, part) && !contains(message_, part)) continue;
      append_new(assumed_conditions_, fmt::format("`{}` is {}", part, holds));
      return holds;
    }
    return std::nullopt;
  }

  void walk_arms(const ShellCommand& command, Guard rest) {
    std::vector<std::pair<Commands, Guard>> branches;
    bool surely_matches = false;
    for (const auto& arm : command.arms) {
      values_.branch = rest.branch;
      const auto taken = is_taken(command, arm);
      // The arms before this one are surely not taken if `rest` is still certain.
      if (!taken && split_at(values_.open_check(arm.text), command, rest)) return;
      if (!taken) list_cached_results(arm.text, rest);
      // Walking the test changes what $? stands for.
      const bool looks_at_kernel = kernel_.is_about_kernel(arm.text);
      walk(arm.test, {.undecided = rest.undecided, .false_condition = rest.false_condition});
      rest.about_kernel = rest.about_kernel || (looks_at_kernel && !taken);
      Guard guard = taken ? rest : under_undecided(rest, arm.text);
      if (taken == false && guard.false_condition.empty())
        guard.false_condition = shortened(arm.text);
      branches.emplace_back(arm.body, guard);
      surely_matches = surely_matches || taken == true;
      if (!taken) rest = under_undecided(rest, "not " + arm.text);
      if (taken == true && rest.false_condition.empty())
        rest.false_condition = shortened("not " + arm.text);
    }
    // An `if` always has an arm for `else`, but a `case` may match nothing.
    if (command.form == ShellCommand::Form::cases && !surely_matches)
      branches.emplace_back(Commands(), rest);
    walk_either(branches);
  }

  // An `if` whose condition is a mark holds a result's branches, or a wrapper's own expansion.
  bool walk_marked_if(const ShellCommand& command, const Guard& guard) {
    if (command.arms.empty()) return false;
    const auto& headers = known_projects().stack_conditions;
    if (const auto header = headers.find(command.arms[0].text);
        header != headers.end() && command.arms.size() == 2) {
      const size_t check = project_.add(
          {{{.kind = Kind::header, .subject = header->second, .own_includes = {header->second}},
            header->second,
            "",
            places_.of({}, header->first)}});
      walk_result(check, command.arms[0].body, command.arms[1].body, guard);
      return true;
    }
    const Mark* mark = marked_.find(command.arms[0].text);
    if (mark == nullptr || (mark->kind != "result" && mark->kind != "written")) return false;
    if (mark->kind == "written") {
      list_cached_results(WrapperBody(command.arms[0].body).text, guard);
      add_written_program(*mark, WrapperBody(command.arms[0].body), guard);
      return true;
    }
    walked_results_.insert(mark);
    const auto sources = written_.find(key_of(*mark));
    if (sources != written_.end() &&
        split_at(check_between_sources(sources->second, guard), command, guard))
      return true;
    std::string variable(trim(mark->field(3)));
    std::ranges::replace_if(
        variable, [](char c) { return !is_identifier_char(c); }, '_');
    walk_result(check_for_result(*mark, guard), command.arms[0].body, command.arms[1].body, guard,
                variable);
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
    if (others.empty() || !guard.false_condition.empty()) return;
    const std::string text = join(others, " ");
    if (others[0] != "test" && others[0] != "[" && others.back() != "false")
      list_cached_results(text, guard);
    if (guard.branch.empty()) return;
    // A cache variable does nothing until it is read, or substituted into a Makefile.
    const std::string name = text.substr(0, text.find('='));
    if (others.size() == 1 && is_identifier(name) && contains(name, "_cv_") &&
        !contains(marked_.script, "\n" + name + "\n") &&
        !contains(marked_.script, "'" + name + "\n")) {
      cached_results_.emplace(name, guard.branch);
    } else {
      list_shell_command(guard.branch, text);
    }
  }

  // Lists the checks whose cache variables this shell text reads in a way that is not followed.
  void list_cached_results(const std::string& text, const Guard& guard) {
    if (!guard.false_condition.empty() || !contains(text, "_cv_")) return;
    for (const auto& name : shell_variables_in(text)) {
      if (cached_results_.contains(name)) list_shell_command(cached_results_.at(name), text);
    }
  }

  void list_shell_command(const Branch& branch, const std::string& text) {
    // One entry for a check is enough to send the reader there.
    if (!run_shell_.insert(branch.back().check).second) return;
    project_.actions.push_back(
        {.type = Action::Type::other,
         .branch = branch,
         .place = project_.checks[branch.back().check].place,
         .obstacle = fmt::format("its result also runs shell commands, such as `{}`",
                                 shortened(join(words(text), " ")))});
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
      keep_source(mark, builder_.program(mark, project_.actions.size()), guard);
    } else if (mark.kind == "question") {
      keep_source(mark, builder_.question(mark), guard);
    } else if (mark.kind == "differs") {
      project_.add({{{}, mark.field(0), "", places_.of(mark, mark.field(0))}, mark.field(1)});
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
      action.hidden = mark.field(3) == "hidden";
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

  void add_written_program(const Mark& mark, const WrapperBody& body, const Guard& guard) {
    keep_source(mark, builder_.written_program(mark, body, project_.actions.size()), guard);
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
    WrittenSource source{std::move(check), guard,
                         mark.kind == "program" && has(words(mark.field(3)), "cached")};
    if (source.cached) use_cached_source(sources, source);
    sources.push_back(std::move(source));
  }

  const MarkedScript& marked_;
  MarkPlaces places_;
  ProjectChecks project_;
  ShellValues values_;
  CheckBuilder builder_;
  Strings assumed_conditions_;
  /// For a cache variable, a branch of a result that sets it.
  std::map<std::string, Branch> cached_results_;
  std::map<std::string, std::vector<WrittenSource>> written_;
  std::set<const Mark*> walked_results_;  ///< The marks of the results whose branches were walked.
  std::set<size_t> run_shell_;  ///< The checks whose branches were seen to run shell commands.
  std::string message_;         ///< What configure last said that it is checking.
  KernelVariables kernel_;
  std::map<std::string, const ShellArm*> functions_;  ///< The shell functions defined so far.
};

}  // namespace

ProjectChecks follow_configure(const MarkedScript& marked, MarkPlaces places,
                               const ImportOptions& options, const fs::path& root) {
  return ConfigureFollower(marked, std::move(places), options, root).follow();
}

}  // namespace kfeat
