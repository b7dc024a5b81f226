#include "import/checks/conversion.hpp"

#include <set>

#include "base/ctext/includes.hpp"
#include "import/checks/survey.hpp"

namespace kfeat {
namespace {

class Converter {
 public:
  explicit Converter(ProjectChecks project) : project_(std::move(project)), survey_(project_) {}

  Conversion convert() {
    result_.notes = project_.notes;
    const Actions kept = convertible_actions();
    for (const Action* action : kept) {
      for (auto at = action->branch.begin(); at != action->branch.end(); ++at) {
        if (action->type == Action::Type::define)
          first_macros_.try_emplace(at->check, action->name());
        asking_branches_[at->check].emplace(action->branch.begin(), at);
        const Strings& sees = project_.checks[at->check].sees;
        seen_macros_.insert(sees.begin(), sees.end());
      }
    }
    for (const auto& entry : survey_.defines) taken_names_.insert(entry.first);
    for (const Action* action : kept) name_probe_after_macro(*action);
    for (const Action* action : kept) {
      if (action->type == Action::Type::stop) {
        add_requirement(*action);
      } else if (action == survey_.defines.at(action->name())[0]) {
        add_macro(action->name());
      }
    }
    if (project_.text) {
      add_comments(kept);
      result_.passages = project_.text->passages(remainder(kept));
    }
    return std::move(result_);
  }

 private:
  // Lists what is left out, and gives the actions that the pack will do.
  Actions convertible_actions() {
    Actions kept;
    std::set<size_t> used;
    const auto leave_out = [&](const LeftOut& entry) {
      if (!has(result_.left_out, entry)) result_.left_out.push_back(entry);
    };
    for (const auto& action : project_.actions) {
      for (const auto& outcome : action.branch) used.insert(outcome.check);
      const std::string name = action.name();
      if (action.type != Action::Type::define) {
        if (!action.reached) continue;
        const std::string reason = survey_.obstacle(action);
        if (reason.empty()) kept.push_back(&action);
        if (reason.empty()) continue;
        const std::string check =
            action.branch.empty() ? "a check" : label(project_.checks[action.branch.back().check]);
        leave_out({action.place,
                   action.type == Action::Type::stop ? "the error after " + check : check, reason});
      } else if (!survey_.is_about_kernel(name)) {
        append_new(result_.other_macros, name);
      } else if (const auto obstacle = survey_.obstacle(name)) {
        leave_out(*obstacle);
      } else if (action.reached) {
        kept.push_back(&action);
      }
    }
    Strings unused_checks;
    for (size_t i = 0; i < project_.checks.size(); ++i) {
      const Check& check = project_.checks[i];
      if (used.contains(i)) continue;
      check.obstacle.empty() ? append_new(unused_checks, label(check))
                             : leave_out({check.place, label(check), check.obstacle});
    }
    // A script may have a check twice, and get to only one of them.
    for (const size_t check : used) std::erase(unused_checks, label(project_.checks[check]));
    if (!unused_checks.empty())
      result_.notes.push_back(
          fmt::format("These decide nothing but a message: {}.", join(unused_checks, ", ")));
    return kept;
  }

  // m4 may expand one check in several places of the script, of which configure gets to only one.
  bool is_same_text(size_t a, size_t b) const {
    return project_.checks[a].name == project_.checks[b].name &&
           project_.checks[a].place == project_.checks[b].place;
  }

  Remainder remainder(const Actions& kept) const {
    Remainder rest;
    const auto add_check = [&](const Check& check) {
      rest.checks.insert(check.name);
      rest.places.insert(check.place);
    };
    for (const auto& action : project_.actions) {
      // The pack does what that line does with the variables that were given or assumed.
      const auto is_copy = [&](const Action* done) {
        return !action.reached && done->place == action.place && done->macro == action.macro &&
               done->type == action.type;
      };
      if (has(kept, &action) || std::ranges::any_of(kept, is_copy)) continue;
      if (action.type == Action::Type::define) {
        rest.macros.insert(action.name());
      } else if (action.branch.empty()) {
        rest.places.insert(action.place);
      } else {
        add_check(project_.checks[action.branch.back().check]);
      }
    }
    for (size_t i = 0; i < project_.checks.size(); ++i) {
      const auto asks_it = [&](const auto& entry) { return is_same_text(entry.first, i); };
      if (std::ranges::none_of(probe_of_, asks_it)) add_check(project_.checks[i]);
    }
    return rest;
  }

  // A comment that stands above several checks goes to the first of their probes.
  void add_comments(const Actions& kept) {
    std::map<size_t, Actions> actions_of;
    for (const Action* action : kept)
      actions_of[probe_of_.at(action->branch.back().check)].push_back(action);
    std::set<std::pair<std::string, Strings>> written;
    for (size_t i = 0; i < result_.probes.size(); ++i) {
      const Probe& probe = result_.probes[i];
      if (probe.place.empty()) continue;
      Strings& text = result_.comments[probe.name];
      const std::string file = split_place(probe.place).first;
      const std::string owner = project_.text->background(probe.place).owner;
      text.push_back(owner.empty() ? file : fmt::format("{}: {}", file, owner));
      Strings places = {probe.place};
      for (const Action* action : actions_of[i]) append_new(places, action->place);
      for (const auto& place : places) {
        const Background background = project_.text->background(place);
        for (const auto& comment : background.comments) {
          if (written.emplace(background.owner.empty() ? place : background.owner, comment).second)
            append(text, comment);
        }
      }
      if (error_texts_.contains(i)) text.push_back("The project's error: " + error_texts_.at(i));
    }
  }

  // What to call a check. A number would change when the project adds a check before it, so one
  // without a name is called after a macro that it decides, or the definition that it stands in.
  std::string stem_of(size_t index) const {
    const Check& check = project_.checks[index];
    if (!check.name.empty()) return check.name;
    if (first_macros_.contains(index)) return first_macros_.at(index);
    const std::string owner = project_.text ? project_.text->background(check.place).owner : "";
    return owner.empty() ? "COMPILES" : owner;
  }

  static std::string label(const Check& check) {
    return check.name.empty() ? "the check at " + check.place : "the check " + check.name;
  }

  std::string new_name(std::string_view prefix, std::string_view stem) {
    std::string name = std::string(prefix).append(stem);
    for (char& c : name) c = is_identifier_char(c) ? static_cast<char>(std::toupper(c)) : '_';
    std::string unique = name;
    for (int number = 2; !taken_names_.insert(unique).second; ++number)
      unique = fmt::format("{}_{}", name, number);
    return unique;
  }

  // If a macro is defined for just one result of a check, the check's probe is named after it, and
  // the checks around it become its `requires`. A probe whose requirements fail is skipped, so this
  // is not done for a nested check that other probes need a plain yes or no from.
  void name_probe_after_macro(const Action& action) {
    if (action.type != Action::Type::define || !action.is_flag()) return;
    const Outcome last = action.branch.back();
    const auto elsewhere = [&](const Action* other) { return other->branch != action.branch; };
    if (naming_action_.contains(last.check) ||
        std::ranges::any_of(survey_.defines.at(action.macro), elsewhere) ||
        (action.branch.size() > 1 &&
         (asking_branches_.at(last.check).size() > 1 || seen_macros_.contains(action.macro))))
      return;
    naming_action_[last.check] = &action;
  }

  // `sees` can name only probes, and a macro with a value other than 1 is not one. So the snippet
  // sees the probe whose `define` gives that macro, and repeats the definition above its headers.
  void repeat_seen_definitions(Probe& probe) const {
    std::string text;
    for (const auto& name : std::exchange(probe.sees, {})) {
      const auto [first, last] = defining_probes_.equal_range(name);
      if (first == last) probe.sees.push_back(name);
      for (auto at = first; at != last; ++at) {
        const Probe& definer = result_.probes[at->second];
        probe.sees.push_back(definer.name);
        text += fmt::format("#ifdef {}\n{}\n#endif\n", definer.name, definer.define);
      }
    }
    if (text.empty()) return;
    Strings& includes = probe.own_includes;
    const auto later =
        std::ranges::find_if(includes, [](const auto& name) { return name != "linux/kernel.h"; });
    probe.prelude = text + include_lines({later, includes.end()}) + probe.prelude;
    includes.erase(later, includes.end());
  }

  // The condition that holds for this outcome. The check's probe is added on first use.
  Condition condition(Outcome outcome) {
    const Check& check = project_.checks[outcome.check];
    const auto named = naming_action_.find(outcome.check);
    const Action* owner = named == naming_action_.end() ? nullptr : named->second;

    if (!probe_of_.contains(outcome.check)) {
      Probe probe = check;
      repeat_seen_definitions(probe);
      probe.is_private = owner == nullptr;
      probe.name = owner != nullptr ? owner->macro : new_name("CHECK_", stem_of(outcome.check));
      if (owner != nullptr) {
        if (!trim(owner->doc).empty()) probe.doc = owner->doc;
        probe.negated = !owner->branch.back().yes;
        probe.requirements = conditions({owner->branch.begin(), owner->branch.end() - 1});
      }
      probe_of_[outcome.check] = result_.probes.size();
      result_.probes.push_back(std::move(probe));
    }
    const Probe& probe = result_.probes[probe_of_[outcome.check]];
    return {probe.name, outcome.yes == probe.negated};
  }

  std::vector<Condition> conditions(const Branch& branch) {
    std::vector<Condition> all;
    for (const auto& outcome : branch) all.push_back(condition(outcome));
    return all;
  }

  // A probe that says yes if configure takes one of these branches.
  Probe any_branch(const Actions& actions) {
    std::vector<Branch> branches;
    for (const Action* action : actions) {
      if (!has(branches, action->branch)) branches.push_back(action->branch);
    }
    Probe probe{{.kind = branches.size() == 1 ? Kind::all : Kind::any},
                "",
                actions[0]->doc,
                actions[0]->place};
    if (branches.size() == 1) probe.operands = conditions(branches[0]);
    for (const auto& branch : branches.size() == 1 ? std::vector<Branch>() : branches) {
      const auto all = conditions(branch);
      probe.operands.push_back(all.size() == 1 ? all[0]
                                               : Condition{new_name("CASE_", actions[0]->name())});
      if (all.size() > 1)
        result_.probes.push_back(
            {{.kind = Kind::all, .operands = all, .is_private = true}, probe.operands.back().name});
    }
    return probe;
  }

  void add_macro(const std::string& name) {
    result_.macros.push_back(name);
    const Actions& places = survey_.defines.at(name);
    const Outcome last = places[0]->branch.back();
    if (naming_action_.contains(last.check) && naming_action_[last.check]->macro == name) {
      condition(last);
      return;
    }
    std::map<std::string, Actions> by_text;
    for (const Action* action : places)
      by_text[std::string(trim(fmt::format("#define {} {}", action->macro, action->value)))]
          .push_back(action);
    for (const auto& [text, actions] : by_text) {
      Probe probe = any_branch(actions);
      probe.is_private = !std::ranges::all_of(places, &Action::is_flag);
      probe.name = probe.is_private ? new_name("DEFINE_", name) : name;
      if (probe.is_private) {
        probe.define = text;
        defining_probes_.emplace(name, result_.probes.size());
      }
      result_.probes.push_back(std::move(probe));
    }
  }

  // configure stops if every outcome of the branch holds, so the pack requires that at least one
  // does not.
  void add_requirement(const Action& action) {
    if (!converted_stops_.insert(action.branch).second) return;
    std::vector<Condition> others = conditions(action.branch);
    for (auto& other : others) other.negated = !other.negated;
    // Some projects start each line of an error with stars.
    Strings error_words = words(action.doc);
    std::erase(error_words, "***");
    const std::string error = join(error_words, " ");
    const auto own = probe_of_.find(action.branch.back().check);
    if (others.size() == 1 && !others[0].negated && own != probe_of_.end()) {
      result_.probes[own->second].required = true;
      if (!error.empty()) error_texts_.emplace(own->second, error);
      return;
    }
    result_.probes.push_back(
        {{.kind = Kind::any, .operands = others, .is_private = true, .required = true},
         new_name("NEEDS_", stem_of(action.branch[0].check)),
         error,
         action.place});
  }

  ProjectChecks project_;
  Survey survey_;
  Conversion result_;
  std::map<size_t, std::set<Branch>>
      asking_branches_;                ///< For each check, the branches that ask for it.
  std::set<std::string> seen_macros_;  ///< The macros that some check's snippet uses.
  std::map<size_t, const Action*>
      naming_action_;                  ///< For a check, the definition that names its probe.
  std::map<size_t, size_t> probe_of_;  ///< For a check, the index of its probe in the result.
  /// For a macro, the indexes of the probes whose `define` gives it.
  std::multimap<std::string, size_t> defining_probes_;
  std::map<size_t, std::string> first_macros_;  ///< For a check, the first macro that it decides.
  std::map<size_t, std::string> error_texts_;   ///< For a required probe's index, the error's text.
  std::set<std::string> taken_names_;           ///< The names that a new probe cannot have.
  std::set<Branch> converted_stops_;            ///< The branches whose error has been converted.
};

}  // namespace

Conversion convert_checks(ProjectChecks project) {
  return Converter(std::move(project)).convert();
}

}  // namespace kfeat
