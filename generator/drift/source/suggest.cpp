#include "drift/source/suggest.hpp"

#include <span>

#include "engine/evaluate/gate.hpp"
#include "engine/probe/catalogue.hpp"
#include "engine/probe/pack_file.hpp"
#include "engine/probe/pack_writer.hpp"

namespace kfeat {
namespace {

std::string upper_name(std::string text) {
  for (char& c : text) c = is_identifier_char(c) ? static_cast<char>(std::toupper(c)) : '_';
  return text;
}

std::string macro_name(const Drift& drift, const std::string& suffix) {
  const std::string subject =
      drift.member.empty() ? drift.name : words(drift.name).back() + "_" + drift.member;
  return "HAVE_" + upper_name(subject + suffix);
}

// The question that tells the two sides of this drift apart, and the suffix for its macro's name.
std::pair<std::string, Question> question(const Drift& drift) {
  const bool retyped = drift.kind == DriftKind::type;
  const std::string suffix = retyped ? "_NEW_TYPE" : "";
  if (drift.entity == Subject::header) return {"", {.kind = Kind::header, .subject = drift.name}};
  if (!drift.member.empty()) {
    return {suffix,
            {.kind = retyped ? Kind::member_signature : Kind::member,
             .subject = drift.name,
             .member = drift.member,
             .signature = retyped ? drift.new_type : ""}};
  }
  if (drift.kind == DriftKind::lost_export) {
    return {"_EXPORTED",
            {.kind = Kind::exported,
             .subject = drift.after.empty() ? drift.name : drift.after.back().name,
             .gpl = !drift.needs_plain_export}};
  }
  if (drift.kind == DriftKind::arity) {
    return {fmt::format("_{}ARG{}", drift.new_arity, drift.new_arity == 1 ? "" : "S"),
            {.kind = Kind::function_args, .subject = drift.name, .args = drift.new_arity}};
  }
  if (retyped && drift.entity == Subject::function) {
    return {suffix,
            {.kind = Kind::function_signature, .subject = drift.name, .signature = drift.new_type}};
  }
  if (retyped) {
    return {suffix,
            {.kind = Kind::code,
             .code = fmt::format("BUILD_BUG_ON(!__builtin_types_compatible_p(__typeof__({}), {}));",
                                 drift.name, drift.new_type)}};
  }
  if (drift.entity == Subject::variable)
    return {"", {.kind = Kind::code, .code = fmt::format("(void)&{};", drift.name)}};
  const Kind kind = drift.entity == Subject::function ? Kind::function
                    : drift.entity == Subject::type   ? Kind::type
                                                      : Kind::constant;
  return {"", {.kind = kind, .subject = drift.name}};
}

struct Candidate {
  const Drift* drift;
  std::string name;
  Question question;
  Probes helpers;  // The private probes that it needs.
  std::array<std::string, 2> answers;

  std::string tables(const std::string& doc = "") const {
    std::string text = table_text({question, name, doc});
    for (const auto& helper : helpers) text += "\n" + table_text(helper);
    return text;
  }
};

// The header to include for a declaration: the one that holds it, or the one `steps` further out.
// The generic headers stand in for those of some architectures only, so they are passed over.
std::string header_at(Strings headers, size_t steps) {
  if (headers.empty()) return "";
  const std::string included = headers.back();
  std::erase_if(headers, [](const std::string& name) {
    return name.starts_with("asm-generic/") || name.starts_with("generated/");
  });
  return steps < headers.size() ? headers[steps] : included;
}

// Writes the probes for each drift, under names that nothing else has.
class ProbeWriter {
 public:
  ProbeWriter(const LiveSide& before, const LiveSide& after)
      : targets_{&before.target, &after.target} {
    for (const auto& probe : builtin_probes()) taken_.insert(probe.name);
    for (const auto& result : before.report.results) taken_.insert(result.name);
  }

  // A header may not compile alone, so each further attempt goes one step towards the source's own
  // include. Nothing when there is no further step.
  std::optional<Candidate> candidate(const Drift& drift, size_t attempt) {
    if (drift.kind == DriftKind::moved) {
      if (attempt > 1) return std::nullopt;
      // Where the new header had it all along, what changed is that the old one led there.
      const std::string header = attempt == 0                ? drift.new_header
                                 : drift.old_headers.empty() ? "linux/module.h"
                                                             : drift.old_headers.back();
      return Candidate{&drift, free_name(macro_name(drift, "_IN_" + header)),
                       question_with(drift, {header})};
    }
    if (attempt > 0 && attempt >= std::max(drift.old_headers.size(), drift.new_headers.size()))
      return std::nullopt;
    Strings headers;
    for (const auto* side : {&drift.old_headers, &drift.new_headers}) {
      if (!side->empty() && drift.kind != DriftKind::lost_export)
        append_new(headers, header_at(*side, attempt));
    }
    Candidate made{&drift, free_name(macro_name(drift, question(drift).first))};
    if (headers.size() < 2 || (on_both_sides(headers[0]) && on_both_sides(headers[1]))) {
      made.question = question_with(drift, headers);
      return made;
    }
    // A missing header is a no, so each of the two is asked on its own.
    made.question.kind = Kind::any;
    for (const auto& header : headers) {
      Probe helper{question_with(drift, {header}),
                   free_name(made.name + "_IN_" + upper_name(header))};
      helper.is_private = true;
      made.question.operands.push_back({helper.name});
      made.helpers.push_back(std::move(helper));
    }
    return made;
  }

  void take(const Candidate& candidate) { taken_.insert(candidate.name); }
  void give_up(const Candidate& candidate) { taken_.erase(candidate.name); }

 private:
  std::string free_name(std::string name) const {
    while (taken_.contains(name)) name += "_HERE";
    return name;
  }

  bool on_both_sides(const std::string& header) const {
    return std::ranges::all_of(targets_, [&](Target* target) {
      return target->toolchain().find_header(header) && !target->hides_header(header);
    });
  }

  static Question question_with(const Drift& drift, Strings includes) {
    std::erase(includes, "linux/module.h");
    Question asked = question(drift).second;
    if (std::ranges::any_of(includes, is_rdma_header) || is_rdma_header(drift.name))
      asked.requirements = {{std::string(kGateName)}};
    asked.own_includes = std::move(includes);
    return asked;
  }

  std::array<Target*, 2> targets_;
  std::set<std::string> taken_;
};

bool tells_apart(const Candidate& candidate) {
  const auto& answers = candidate.answers;
  return !answers[0].empty() && !answers[1].empty() && answers[0] != answers[1];
}

// One probe whose headers do not stand alone must not cost the others their answers.
void ask(std::span<Candidate> candidates, Engine& engine, size_t side) {
  std::string pack;
  for (const auto& candidate : candidates) pack += candidate.tables();
  try {
    const Report report = engine.run(order_probes(parse_pack_file(pack, "the suggested pack", "")));
    for (auto& candidate : candidates)
      candidate.answers.at(side) = report.find(candidate.name)->shown();
  } catch (const Error& error) {
    // A fault of the toolchain is no reason to look for another probe.
    if (error.code() == Exit::broken && dynamic_cast<const BrokenProbe*>(&error) == nullptr) throw;
    if (candidates.size() < 2) return;
    ask(candidates.first(candidates.size() / 2), engine, side);
    ask(candidates.subspan(candidates.size() / 2), engine, side);
  }
}

}  // namespace

std::string suggest_probes(const std::vector<Drift>& drifts, const LiveSide& before,
                           const LiveSide& after) {
  if (drifts.empty()) return "# The source meets no drift, so there is nothing to probe.";
  ProbeWriter writer(before, after);
  std::map<const Drift*, Candidate> chosen;
  for (size_t attempt = 0;; ++attempt) {
    std::vector<Candidate> candidates;
    for (const auto& drift : drifts) {
      if (chosen.contains(&drift)) continue;
      if (auto candidate = writer.candidate(drift, attempt))
        writer.take(candidates.emplace_back(*candidate));
    }
    if (candidates.empty()) break;
    ask(candidates, *before.engine, 0);
    ask(candidates, *after.engine, 1);
    for (const auto& candidate : candidates) {
      if (tells_apart(candidate)) {
        chosen.emplace(candidate.drift, candidate);
      } else {
        writer.give_up(candidate);
      }
    }
  }
  Strings tables;
  for (const auto& drift : drifts) {
    if (!chosen.contains(&drift)) {
      tables.push_back(
          fmt::format("# No probe was found for {}: {}\n", drift.title(), drift.detail));
      continue;
    }
    const Candidate& best = chosen.at(&drift);
    const std::string doc =
        fmt::format("{} on {}: {}", drift.title(), after.report.target.release, drift.detail);
    tables.push_back(
        fmt::format("# old: {}, new: {}\n{}", best.answers[0], best.answers[1], best.tables(doc)));
  }
  return std::string(trim(join(tables, "\n")));
}

}  // namespace kfeat
