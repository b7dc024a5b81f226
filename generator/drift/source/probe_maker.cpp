#include "drift/source/probe_maker.hpp"

#include <span>

#include "base/ctext/tokens.hpp"
#include "drift/header_search.hpp"
#include "drift/source/probe_question.hpp"
#include "engine/evaluate/gate.hpp"
#include "engine/probe/catalogue.hpp"
#include "engine/probe/pack_file.hpp"
#include "engine/probe/pack_writer.hpp"

namespace kfeat {
namespace {

// The header to include for a declaration: the one that holds it, or the one `steps` further out.
std::string header_at(Strings headers, size_t steps) {
  const std::string included = headers.back();
  std::erase_if(headers, std::not_fn(is_for_drivers));
  return steps < headers.size() ? headers[steps] : included;
}

// Its includes may differ, and so may its spelling of a type, which the answers then bear out.
bool asks_the_same(const Probe& known, const Question& wanted) {
  const auto subject_of = [](const Question& q) {
    return std::tie(q.kind, q.subject, q.member, q.args, q.code, q.gpl, q.negated, q.own_stack);
  };
  const auto is_gate = [](const Condition& c) { return c.spelling() == kGateName; };
  return subject_of(known) == subject_of(wanted) && !known.user && !known.is_private &&
         known.fallback.empty() && known.define.empty() &&
         std::ranges::all_of(known.requirements, is_gate);
}

struct Candidate {
  size_t wish = 0;
  MadeProbe made;
  std::string signature;  // As it was wished for.
};

// Lists the probes that might do for a wish, the best first.
class CandidateLister {
 public:
  CandidateLister(const std::vector<Engine*>& engines, const Probes& given,
                  std::set<std::string> taken)
      : engines_(engines), given_(given), taken_(std::move(taken)) {}

  std::vector<MadeProbe> list(const ProbeWish& wish) const {
    const Drift& drift = wish.drift;
    const Question question = question_about(drift);
    std::vector<MadeProbe> found;
    if (drift.kind == DriftKind::moved) {
      // Where the new header had it all along, what changed is that the old one led there.
      for (const std::string& header :
           {drift.new_header,
            drift.old_headers.empty() ? "linux/module.h" : drift.old_headers.back()})
        found.push_back({{with_includes(question, {header}),
                          macro_name_for(drift) + upper_name("_IN_" + header)}});
      return found;
    }
    add_known(question, found);
    std::vector<Question> forms = {question};
    if (const auto call = wish.only_called ? call_question_about(drift) : std::nullopt)
      forms.insert(forms.begin(), *call);
    for (const auto& includes : wish.include_lists) {
      std::vector<Strings> lists(wish.optional_includes.size() + 1, includes);
      for (size_t i = 1; i < lists.size(); ++i) append(lists[i], wish.optional_includes[i - 1]);
      for (const auto& form : forms)
        found.push_back(with_any_of(form, lists, macro_name_for(drift)));
    }
    // A header may not compile alone, so each further try goes a step towards the source's include.
    size_t longest = wish.include_lists.empty() ? 1 : 0;
    for (const auto& chain : wish.header_chains) longest = std::max(longest, chain.size());
    for (size_t step = 0; step < longest; ++step) {
      for (const auto& form : forms)
        found.push_back(with_any_of(form, include_lists(wish, step), macro_name_for(drift)));
    }
    return found;
  }

 private:
  void add_known(const Question& question, std::vector<MadeProbe>& found) const {
    const auto named = [](const Probes& probes, const std::string& name) {
      return std::ranges::find(probes, name, &Probe::name);
    };
    for (const auto& probe : given_) {
      const auto built_in = named(builtin_probes(), probe.name);
      const bool is_built_in = built_in != builtin_probes().end() && *built_in == probe;
      if (asks_the_same(probe, question)) {
        found.push_back(
            {.probe = probe,
             .home = is_built_in ? MadeProbe::Home::built_in_pack : MadeProbe::Home::given_pack});
      }
    }
    for (const auto& probe : builtin_probes()) {
      if (asks_the_same(probe, question) && named(given_, probe.name) == given_.end() &&
          !taken_.contains(probe.name))
        found.push_back({.probe = probe, .home = MadeProbe::Home::built_in_pack});
    }
  }

  // All the targets' headers in one list; but a missing header is a no, so if a target lacks one,
  // each is a list of its own.
  std::vector<Strings> include_lists(const ProbeWish& wish, size_t step) const {
    Strings headers;
    for (const auto& chain : wish.header_chains) {
      if (!chain.empty() && wish.drift.kind != DriftKind::lost_export)
        append_new(headers, header_at(chain, step));
    }
    const auto is_everywhere = [&](const std::string& header) {
      return std::ranges::all_of(engines_, [&](Engine* engine) {
        Target& target = engine->target();
        return target.toolchain().find_header(header) && !target.hides_header(header);
      });
    };
    if (std::ranges::all_of(headers, is_everywhere)) return {headers};
    std::vector<Strings> lists;
    for (const auto& header : headers) lists.push_back({header});
    return lists;
  }

  static MadeProbe with_any_of(const Question& question, const std::vector<Strings>& lists,
                               const std::string& name) {
    if (lists.size() == 1) return {{with_includes(question, lists[0]), name}};
    MadeProbe made{{{.kind = Kind::any}, name}};
    for (const auto& list : lists) {
      made.helpers.push_back({with_includes(question, list), upper_name("_IN_" + list.back())});
      made.helpers.back().is_private = true;
    }
    return made;
  }

  static Question with_includes(Question question, Strings includes) {
    std::erase(includes, "linux/module.h");
    if (std::ranges::any_of(includes, is_rdma_header) || is_rdma_header(question.subject))
      question.requirements = {{std::string(kGateName)}};
    question.own_includes = std::move(includes);
    return question;
  }

  const std::vector<Engine*>& engines_;
  const Probes& given_;
  const std::set<std::string> taken_;
};

// Gives a new probe, and its helpers, names that nothing else has.
void take_names(MadeProbe& made, std::set<std::string>& taken) {
  const auto take = [&](const std::string& wanted) {
    std::string name = wanted;
    for (int number = 2; !taken.insert(name).second; ++number)
      name = fmt::format("{}_{}", wanted, number);
    return name;
  };
  made.probe.name = take(made.probe.name);
  for (auto& helper : made.helpers) {
    helper.name = take(made.probe.name + helper.name);
    made.probe.operands.push_back({helper.name});
  }
}

// One probe whose headers do not stand alone must not cost the others their answers.
void ask(std::span<Candidate> candidates, const Probes& given, Engine& engine) {
  std::set<std::string> tables;
  for (const auto& candidate : candidates) tables.insert(candidate.made.tables(""));
  const std::string pack = join(Strings(tables.begin(), tables.end()), "\n");
  try {
    Probes probes = given;
    for (auto& probe : trim(pack).empty() ? Probes() : parse_pack_file(pack, "a new probe", "")) {
      if (std::ranges::find(given, probe.name, &Probe::name) == given.end())
        probes.push_back(std::move(probe));
    }
    const Report report = engine.run(order_probes(std::move(probes)));
    for (auto& candidate : candidates)
      candidate.made.answers.push_back(report.find(candidate.made.probe.name)->shown());
  } catch (const Error& error) {
    // A fault of the toolchain is no reason to look for another probe.
    if (error.code() == Exit::broken && dynamic_cast<const BrokenProbe*>(&error) == nullptr) throw;
    if (candidates.size() < 2) return;
    ask(candidates.first(candidates.size() / 2), given, engine);
    ask(candidates.subspan(candidates.size() / 2), given, engine);
  }
}

// A known probe that spells a type otherwise asks the same only if it is seen to say yes and no.
bool is_borne_out(const Candidate& candidate) {
  const MadeProbe& made = candidate.made;
  return made.home == MadeProbe::Home::nowhere ||
         c_tokens(made.probe.signature) == c_tokens(candidate.signature) ||
         (has(made.answers, "yes") && has(made.answers, "no"));
}

}  // namespace

std::string MadeProbe::tables(const std::string& doc) const {
  if (home == Home::given_pack) return "";
  if (home == Home::built_in_pack) {
    // A built-in probe that a pack refers to is asked too.
    return table_text({{.kind = Kind::all, .operands = {{probe.name}}, .is_private = true},
                       "ASK_" + probe.name,
                       doc});
  }
  std::string text = table_text({probe, probe.name, doc});
  for (const auto& helper : helpers) text += "\n" + table_text(helper);
  return text;
}

std::vector<std::optional<MadeProbe>> make_probes(const std::vector<ProbeWish>& wishes,
                                                  const std::vector<Engine*>& engines,
                                                  const Probes& given, std::set<std::string> taken,
                                                  Console& console) {
  const CandidateLister lister(engines, given, taken);
  for (const Probes* probes : {&given, &builtin_probes()}) {
    for (const auto& probe : *probes) taken.insert(probe.name);
  }

  std::vector<std::vector<MadeProbe>> lists;
  lists.reserve(wishes.size());
  for (const auto& wish : wishes) lists.push_back(lister.list(wish));
  std::vector<std::optional<MadeProbe>> chosen(wishes.size());
  for (size_t round = 0;; ++round) {
    std::vector<Candidate> candidates;
    std::set<std::string> names = taken;
    for (size_t i = 0; i < wishes.size(); ++i) {
      if (chosen[i] || round >= lists[i].size()) continue;
      candidates.push_back({i, lists[i][round], question_about(wishes[i].drift).signature});
      if (candidates.back().made.home == MadeProbe::Home::nowhere)
        take_names(candidates.back().made, names);
    }
    if (candidates.empty()) return chosen;
    // The engine would announce each candidate that cannot be asked, and that is no fault here.
    const bool was_quiet = std::exchange(console.quiet, true);
    for (Engine* engine : engines) ask(candidates, given, *engine);
    console.quiet = was_quiet;
    for (const auto& candidate : candidates) {
      const MadeProbe& made = candidate.made;
      if (made.answers.size() != engines.size() || !is_borne_out(candidate) ||
          !wishes[candidate.wish].is_good(made.answers))
        continue;
      chosen[candidate.wish] = made;
      taken.insert(made.probe.name);
      for (const auto& helper : made.helpers) taken.insert(helper.name);
    }
  }
}

}  // namespace kfeat
