#include "drift/port/needs.hpp"

#include "drift/source/probe_question.hpp"
#include "drift/successor_likeness.hpp"

namespace kfeat {
namespace {

// The names and the tags that a message quotes, without those of its "did you mean".
Strings quoted_names(const std::string& message) {
  const std::string said = replace_all(message.substr(0, message.find("did you mean")), "\"", "'");
  const auto parts = split(said, '\'');
  Strings names;
  for (size_t i = 1; i < parts.size(); i += 2) {
    Strings quoted = words(parts[i]);
    std::erase(quoted, "const");
    if (quoted.size() == (!quoted.empty() && is_tag_keyword(quoted[0]) ? 2U : 1U) &&
        is_identifier(quoted.back()) && !is_c_keyword(quoted.back()))
      append_new(names, join(quoted, " "));
  }
  return names;
}

bool says_undeclared(const std::string& message) {
  return contains_any(message, {"undeclared", "implicit declaration", "unknown type name",
                                "incomplete", "undefined type", "declared inside parameter list"});
}

bool says_defined_twice(const std::string& message) {
  return contains_any(message, {"redefin", "redeclar", "conflicting types", "static declaration"});
}

Drift existence_of(const CName& name, Subject entity) {
  // A name such as no_llseek is a macro on one kernel and a function on another.
  if ((entity == Subject::macro || entity == Subject::constant) &&
      upper_name(name.subject) != name.subject)
    entity = Subject::variable;
  return {DriftKind::vanished, name.is_header ? Subject::header : entity, name.subject,
          name.member};
}

// The question that says yes to `form`, and no to `other`; nothing if they are alike.
std::optional<Drift> difference(const CName& name, const Form& form, const Form& other) {
  if (!form.exists || other.is_shadowed) return std::nullopt;
  Drift drift = existence_of(name, form.entity);
  if (!other.exists) return drift;
  if (form.arity >= 0 && form.arity != other.arity) {
    drift.kind = DriftKind::arity;
    drift.new_arity = form.arity;
    return drift;
  }
  if (form.type.shown.empty() || form.type.canonical == other.type.canonical) return std::nullopt;
  drift.kind = DriftKind::type;
  const bool hidden = form.type.shown == other.type.shown;
  drift.new_type = hidden ? form.type.canonical : form.type.shown;
  drift.old_type = hidden ? other.type.canonical : other.type.shown;
  return drift;
}

class NeedFinder {
 public:
  NeedFinder(const Cluster& cluster, const Failure& failure, Workbenches& benches,
             HeaderViews& views, const VersionTests& tests)
      : cluster_(cluster), failure_(failure), benches_(benches), views_(views), tests_(tests.all) {
    for (auto& bench : benches) {
      const TestSet reached = bench.trial(bench.choice).reached;
      if (&bench != failure.bench && std::ranges::any_of(cluster.tests, [&](size_t test) {
            return reached.contains(test) && bench.is_newer(test, bench.choice) == failure.newer;
          }))
        takers_.push_back(&bench);
    }
  }

  std::vector<Need> run() {
    // What is missing causes further errors on its line, and may hide others. So on such a line the
    // messages count for nothing, and only the plainest differences do.
    std::set<std::string> explained;
    for (const auto& error : failure_.errors) {
      error_ = &error;
      if (!follows_macro_error() && add_named_need()) explained.insert(error.origin());
    }
    for (const auto& error : failure_.errors) {
      error_ = &error;
      if (error.line > 0 && error.header.empty() && !follows_macro_error())
        explained.contains(error.origin()) ? add_plain_differences() : add_changed_forms();
    }
    // What a missing header would have declared is no need of its own.
    for (const auto& error : failure_.errors) {
      if (error.header.empty()) continue;
      std::erase_if(needs_, [&](const Need& need) {
        const auto comes_with_it = [&](const Workbench* taker) {
          return has(
              views_.form_of({need.drift.name, need.drift.member}, *taker, need.unit).headers,
              error.header);
        };
        return need.drift.entity != Subject::header &&
               (need.is_lookalike || need.drift.kind == DriftKind::moved ||
                std::ranges::any_of(takers_, comes_with_it));
      });
    }
    add_confirmations();
    return needs_;
  }

 private:
  Form form_on(const Workbench& bench, const CName& name) const {
    return views_.form_of(name, bench, error_->unit);
  }

  // Whether the place lies under a further version test within the cluster's.
  bool is_nested(const std::string& place) const {
    for (size_t test = 0; test < tests_.size(); ++test) {
      const auto encloses = [&](size_t own) { return tests_[own].governs(tests_[test].place()); };
      if (!cluster_.tests.contains(test) && tests_[test].governs(place) &&
          std::ranges::any_of(cluster_.tests, encloses))
        return true;
    }
    return false;
  }

  bool is_on_side(bool newer, const Use& use) const {
    return std::ranges::any_of(cluster_.tests,
                               [&](size_t test) { return tests_[test].branch_has(newer, use); });
  }

  // Whether the failing branch has more than its faulty lines, which other kernels might take.
  bool has_untried_code() const {
    Strings faulty;
    for (const auto& error : failure_.errors) append(faulty, places_of(error));
    return std::ranges::any_of(cluster_.tests, [&](size_t test) {
      const SourceFile& file = *tests_[test].file;
      return std::ranges::any_of(file.tokens, [&](const SourceToken& token) {
        return !has_condition(token.directive) &&
               tests_[test].branch_has(failure_.newer, {&file, token.line}) &&
               !has(faulty, fmt::format("{}:{}", file.path.string(), token.line));
      });
    });
  }

  // The branch that the target takes shows what has come in place of a missing name: the header
  // that it includes, and the name of the kernel's that is most like the old one.
  void add_confirmations() {
    const auto lost = std::ranges::find_if(needs_, [](const Need& need) {
      return !need.is_lookalike && need.wants_yes && need.drift.kind == DriftKind::vanished;
    });
    if (lost == needs_.end()) return;
    const Need old = *lost;
    const auto is_in_taken_branch = [&](const Use& use) {
      return is_on_side(!failure_.newer, use);
    };
    const auto is_in_failing_branch = [&](const Use& use) {
      return is_on_side(failure_.newer, use);
    };
    const auto is_its_own = [&](const std::vector<Use>& uses) {
      return std::ranges::any_of(uses, is_in_taken_branch) &&
             std::ranges::none_of(uses, is_in_failing_branch);
    };
    const auto confirm = [&](const Drift& drift) {
      needs_.push_back({.drift = drift,
                        .unit = old.unit,
                        .newer = !failure_.newer,
                        .is_lookalike = true,
                        .only_confirms = true,
                        .witness = failure_.bench});
    };
    for (const auto& [header, uses] : views_.uses().headers) {
      if (is_its_own(uses) && failure_.bench->engine.target().toolchain().find_header(header))
        return confirm({DriftKind::vanished, Subject::header, header});
    }
    std::map<double, Drift> by_likeness;
    const std::string lost_name = old.drift.member.empty() ? old.drift.name : old.drift.member;
    for (const auto& [spelt, uses] : views_.uses().names) {
      // The failing branch may spell the same member too, but of another struct.
      const bool is_member = uses[0].is_member;
      if (is_member ? old.drift.member.empty() || std::ranges::none_of(uses, is_in_taken_branch)
                    : uses[0].is_local || !is_its_own(uses))
        continue;
      const CName name = is_member ? CName{old.drift.name, spelt} : CName{spelt};
      if (const Form form = views_.form_of(name, *failure_.bench, old.unit); form.exists)
        by_likeness.emplace(name_likeness(spelt, lost_name), existence_of(name, form.entity));
    }
    if (!by_likeness.empty()) confirm(by_likeness.rbegin()->second);
  }

  // A later #elif may use the same name in a form that no target has. Then only the name's whole
  // type tells this branch from that one.
  Drift sharpened(const Drift& drift) const {
    const CName name{drift.name, drift.member};
    const auto uses =
        views_.uses().names.find(drift.member.empty() ? drift.name : last_step(drift.member));
    const auto is_in_other_arm = [&](const Use& use) {
      return is_nested(fmt::format("{}:{}", use.file->path.string(), use.line));
    };
    if (takers_.empty() || (drift.kind != DriftKind::vanished && drift.kind != DriftKind::arity) ||
        (drift.entity != Subject::function && drift.entity != Subject::member) ||
        uses == views_.uses().names.end() || std::ranges::none_of(uses->second, is_in_other_arm))
      return drift;
    const Form form = form_on(*takers_[0], name);
    Form other = form_on(*failure_.bench, name);
    other = {
        .exists = true, .arity = form.type.shown.empty() ? -1 : form.arity, .type = other.type};
    return difference(name, form, other).value_or(drift);
  }

  Need& add(const Drift& found, bool may_sharpen = true) {
    const bool is_conditional =
        has_untried_code() && std::ranges::any_of(places_of(*error_), [&](const auto& place) {
          return is_nested(place);
        });
    const Drift drift = may_sharpen && !is_conditional ? sharpened(found) : found;
    Need& need = needs_.emplace_back(Need{drift, error_->unit, failure_.newer});
    need.is_conditional = is_conditional;
    const auto calls_it = [&](const std::string& place) {
      return contains(replace_all(source_line_at(place), " ", ""), drift.name + "(");
    };
    need.only_called = drift.kind == DriftKind::type && drift.entity == Subject::function &&
                       !says_defined_twice(error_->message) &&
                       (contains(error_->message, "passing argument") ||
                        std::ranges::any_of(places_of(*error_), calls_it));
    need.witness = failure_.bench;
    return need;
  }

  // A macro that refuses its arguments stays in the text, where its name is then undeclared.
  bool follows_macro_error() const {
    const auto is_macro_error = [](const TrialError& error) {
      return contains(error.message, "macro ");
    };
    return !is_macro_error(*error_) &&
           std::ranges::any_of(failure_.errors, [&](const TrialError& other) {
             return is_macro_error(other) && other.origin() == error_->origin();
           });
  }

  // An import, a missing name, or a name that the branch must be the only one to define.
  bool add_named_need() {
    const std::string& message = error_->message;
    if (!error_->symbol.empty()) {
      Drift drift{DriftKind::lost_export, Subject::function, error_->symbol};
      drift.needs_plain_export = contains(message, "GPL");
      add(drift);
      return true;
    }
    if (const auto name = missing_name(*error_, benches_, views_)) {
      add_missing(*name);
      return true;
    }
    // These messages quote the driver's variable, and not its type.
    if (contains_any(message, {"incomplete type", "storage size of"})) {
      const size_t known = needs_.size();
      for (const auto& name : names_on_line()) {
        if (contains(name.subject, " ") && name.member.empty() &&
            !views_.is_drivers(name.subject, error_->unit))
          add_missing(name);
      }
      if (needs_.size() > known) return true;
    }
    for (const auto& name : says_defined_twice(message) ? quoted_names(message) : Strings()) {
      const Form form = form_on(*failure_.bench, {name});
      const auto has_it = [&](const Workbench* taker) { return form_on(*taker, {name}).exists; };
      if (!form.exists || std::ranges::any_of(takers_, has_it)) continue;
      add(existence_of({name}, form.entity), false).wants_yes = false;
      return true;
    }
    // What is left of these is about the driver's own names.
    return (says_undeclared(message) || contains(message, "no member named")) &&
           !quoted_names(message).empty() && !contains(message, "incomplete");
  }

  void add_missing(const CName& name) {
    Subject entity = contains(name.subject, " ") || contains(error_->message, "type name")
                         ? Subject::type
                     : contains(error_->message, "function '") ? Subject::function
                                                               : Subject::constant;
    for (const auto& bench : benches_) {
      if (const Form form = form_on(bench, name); form.exists) entity = form.entity;
    }
    if (entity == Subject::function && contains(error_->message, "undeclared") &&
        !contains(error_->message, "function '"))
      entity = Subject::variable;  // Only its address is taken.
    Drift drift = existence_of(name, entity);
    // The target has the name, but only through a header that the other branch includes.
    if (const Form here = form_on(*failure_.bench, name); here.exists && name.member.empty()) {
      drift.kind = DriftKind::moved;
      if (!takers_.empty()) drift.old_headers = form_on(*takers_[0], name).headers;
      if (drift.old_headers.empty()) {
        if (!here.headers.empty())
          add_lookalike({DriftKind::vanished, Subject::header, here.headers.back()});
        return;
      }
      drift.new_header = drift.old_headers.back();
    }
    add(drift);
  }

  // The function that the message names is the cause if it has changed. Otherwise the cause is
  // among the rest of the line.
  void add_changed_forms() {
    std::vector<CName> named;
    for (const auto& name : quoted_names(error_->message)) {
      if (form_on(*failure_.bench, {name}).arity >= 0) named.push_back({name});
    }
    const bool counts_arguments = contains_any(error_->message, {" arguments", "1 argument"});
    if (add_differences(named)) return;
    if (counts_arguments && !named.empty()) return add_lookalikes(named, true);
    std::vector<CName> names = named;
    append(names, names_on_line());
    if (!add_differences(names)) add_lookalikes(names, counts_arguments);
  }

  std::vector<CName> names_on_line() {
    std::vector<CName> names;
    for (const auto& place : places_of(*error_))
      append(names, views_.names_at(place, error_->unit));
    return names;
  }

  void add_plain_differences() {
    for (const auto& drift : differences_in(names_on_line()))
      add(drift).is_doubtful = drift.kind == DriftKind::type;
  }

  // A name must look one way on all the targets that take the branch.
  std::vector<Drift> differences_in(const std::vector<CName>& names) const {
    std::vector<Drift> drifts;
    for (const auto& name : names) {
      std::vector<Drift> found;
      for (const Workbench* taker : takers_) {
        if (auto drift = difference(name, form_on(*taker, name), form_on(*failure_.bench, name)))
          found.push_back(*drift);
      }
      const auto is_alike = [&](const Drift& other) {
        return other.kind == found[0].kind && other.new_arity == found[0].new_arity &&
               other.new_type == found[0].new_type;
      };
      if (!found.empty() && std::ranges::all_of(found, is_alike)) drifts.push_back(found[0]);
    }
    return drifts;
  }

  // A type may change and do no harm, so the plainer kinds of change go first.
  bool add_differences(const std::vector<CName>& names) {
    const std::vector<Drift> drifts = differences_in(names);
    const auto rank = [&](const Drift& drift) {
      const bool is_quoted =
          contains(replace_all(error_->message, " ", ""), replace_all(drift.old_type, " ", ""));
      return drift.kind != DriftKind::type ? 2 : is_quoted ? 1 : 0;
    };
    for (const auto& drift : drifts)
      add(drift).is_doubtful = rank(drift) < rank(std::ranges::max(drifts, {}, rank));
    return !drifts.empty();
  }

  void add_lookalikes(const std::vector<CName>& names, bool only_arity) {
    for (const auto& name : names) {
      const Form form = form_on(*failure_.bench, name);
      if (only_arity ? form.arity < 0 : form.entity == Subject::type) continue;
      Form unlike{.exists = true, .arity = only_arity ? -1 : form.arity};
      // The type that the driver expected helps to name the probe.
      if (const size_t at = error_->message.find("from incompatible pointer type '");
          at != std::string::npos)
        unlike.type.shown = split(std::string_view(error_->message).substr(at), '\'')[1];
      if (const auto drift = difference(name, form, unlike)) add_lookalike(*drift);
    }
  }

  void add_lookalike(const Drift& drift) {
    Need& need = add(drift, false);
    need.newer = !failure_.newer;
    need.is_lookalike = true;
    need.only_called = false;
  }

  const Cluster& cluster_;
  const Failure& failure_;
  Workbenches& benches_;
  HeaderViews& views_;
  const std::vector<VersionTest>& tests_;
  std::vector<const Workbench*> takers_;  // The targets that take the branch which fails here.
  const TrialError* error_ = nullptr;
  std::vector<Need> needs_;
};

}  // namespace

std::optional<CName> missing_name(const TrialError& error, const Workbenches& benches,
                                  const HeaderViews& views) {
  if (!error.header.empty()) return CName{.subject = error.header, .is_header = true};
  const auto has_headers = [&](const CName& name) {
    return std::ranges::any_of(benches, [&](const Workbench& bench) {
      return !views.form_of(name, bench, error.unit).headers.empty();
    });
  };
  const Strings names = quoted_names(error.message);
  if (contains_any(error.message, {"no member named", "does not refer to any field"})) {
    for (const auto& type : names) {
      for (const auto& member : names) {
        if (member != type && is_identifier(member) && has_headers({type, member}))
          return CName{type, member};
      }
    }
  }
  // "field 'base' has incomplete type" quotes the driver's name, and not the one that is missing.
  const bool quotes_a_variable = contains(error.message, "' has in");
  for (const auto& name :
       says_undeclared(error.message) && !quotes_a_variable ? names : Strings()) {
    if (has_headers({name}) || !views.is_drivers(name, error.unit)) return CName{name};
  }
  return std::nullopt;
}

std::vector<Need> needs_of(const Cluster& cluster, Workbenches& benches, HeaderViews& views,
                           const VersionTests& tests) {
  std::vector<Need> needs;
  for (const auto& failure : cluster.failures)
    append(needs, NeedFinder(cluster, failure, benches, views, tests).run());
  return needs;
}

}  // namespace kfeat
