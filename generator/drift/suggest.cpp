#include "drift/suggest.hpp"

#include <nlohmann/json.hpp>
#include <span>

#include "engine/gate.hpp"
#include "probe/catalogue.hpp"
#include "probe/pack_file.hpp"
#include "support/json.hpp"

namespace kfeat {
namespace {

// A JSON string is a TOML string too.
std::string key(std::string_view name, const Json& value) {
  return fmt::format("{} = {}\n", name, dump(value, -1));
}

std::string macro_name(const Drift& drift, std::string_view suffix) {
  std::string name =
      "HAVE_" + (drift.member.empty() ? drift.name : words(drift.name).back() + "_" + drift.member);
  name += suffix;
  for (char& c : name) c = is_identifier_char(c) ? static_cast<char>(std::toupper(c)) : '_';
  return name;
}

// The name's suffix and the keys of a probe for this drift.
std::pair<std::string, std::string> question(const Drift& drift) {
  const bool retyped = drift.kind == DriftKind::type;
  if (drift.entity == Subject::header) return {"", key("header", drift.name)};
  if (!drift.member.empty()) {
    return {retyped ? "_NEW_TYPE" : "", key("type", drift.name) + key("member", drift.member) +
                                            (retyped ? key("signature", drift.new_type) : "")};
  }
  if (drift.kind == DriftKind::lost_export)
    return {"_EXPORTED",
            key("exported", drift.after.empty() ? drift.name : drift.after.back().name) +
                (drift.needs_plain_export ? "gpl = false\n" : "")};
  if (drift.kind == DriftKind::arity) {
    return {fmt::format("_{}ARG{}", drift.new_arity, drift.new_arity == 1 ? "" : "S"),
            key("function", drift.name) + key("args", drift.new_arity)};
  }
  if (retyped && drift.entity == Subject::function)
    return {"_NEW_TYPE", key("function", drift.name) + key("signature", drift.new_type)};
  if (retyped) {
    return {
        "_NEW_TYPE",
        key("code", fmt::format("BUILD_BUG_ON(!__builtin_types_compatible_p(__typeof__({}), {}));",
                                drift.name, drift.new_type))};
  }
  if (drift.entity == Subject::variable)
    return {"", key("code", fmt::format("(void)&{};", drift.name))};
  const bool own_key = drift.entity == Subject::function || drift.entity == Subject::type;
  return {"", key(own_key ? subject_name(drift.entity) : "constant", drift.name)};
}

struct Candidate {
  const Drift* drift;
  std::string name;
  std::string keys;
  std::array<std::string, 2> answers;
};

// The probes that might tell the sides apart, the best first.
std::vector<Candidate> candidates_for(const Drift& drift, Target& target) {
  std::string suffix;
  std::string keys;
  std::tie(suffix, keys) = question(drift);
  const auto with = [&](const std::string& name_suffix, Strings includes) {
    std::erase(includes, "linux/module.h");
    Candidate candidate{&drift, macro_name(drift, name_suffix), keys};
    if (!includes.empty() && drift.kind != DriftKind::lost_export)
      candidate.keys += key("includes", includes);
    if (std::ranges::any_of(includes, is_rdma_header) || is_rdma_header(drift.name))
      candidate.keys += key("requires", Strings{kGateName});
    return candidate;
  };
  Strings includes = drift.includes;
  if (drift.kind == DriftKind::moved) {
    // Where the new header had it all along, what changed is that the old one led there.
    return {with("_IN_" + drift.new_header, {drift.new_header}),
            with("_IN_" + (includes.empty() ? "linux/module.h" : includes[0]), includes)};
  }
  if (drift.kind != DriftKind::vanished) {
    std::erase_if(includes,
                  [&](const std::string& name) { return !target.toolchain().find_header(name); });
  }
  return {with(suffix, includes)};
}

bool tells_apart(const Candidate& candidate) {
  const auto& answers = candidate.answers;
  return !answers[0].empty() && !answers[1].empty() && answers[0] != answers[1];
}

// One probe whose headers do not stand alone must not cost the others their answers.
void ask(std::span<Candidate> candidates, Inspector& inspector, size_t side) {
  std::string pack;
  for (const auto& candidate : candidates)
    pack += fmt::format("[{}]\n{}", candidate.name, candidate.keys);
  try {
    const Report report =
        inspector.run(order_probes(parse_pack_file(pack, "the suggested pack", "")));
    for (auto& candidate : candidates)
      candidate.answers.at(side) = report.find(candidate.name)->shown();
  } catch (const Error& error) {
    // A fault of the toolchain is no reason to look for another probe.
    if (error.code() == Exit::broken && dynamic_cast<const BrokenProbe*>(&error) == nullptr) throw;
    if (candidates.size() < 2) return;
    ask(candidates.first(candidates.size() / 2), inspector, side);
    ask(candidates.subspan(candidates.size() / 2), inspector, side);
  }
}

}  // namespace

std::string suggest_probes(const std::vector<Drift>& drifts, const LiveSide& before,
                           const LiveSide& after) {
  std::vector<Candidate> candidates;
  std::set<std::string> taken;
  for (const auto& probe : builtin_probes()) taken.insert(probe.name);
  for (const auto& result : before.report.results) taken.insert(result.name);
  for (const auto& drift : drifts) {
    for (auto& candidate : candidates_for(drift, after.inspector.target())) {
      while (!taken.insert(candidate.name).second) candidate.name += "_HERE";
      candidates.push_back(candidate);
    }
  }
  if (candidates.empty()) return "# The source meets no drift, so there is nothing to probe.";
  ask(candidates, before.inspector, 0);
  ask(candidates, after.inspector, 1);
  Strings tables;
  for (const auto& drift : drifts) {
    const auto best = std::ranges::find_if(
        candidates, [&](const Candidate& c) { return c.drift == &drift && tells_apart(c); });
    if (best == candidates.end()) {
      tables.push_back(
          fmt::format("# No probe was found for {}: {}\n", drift.title(), drift.detail));
      continue;
    }
    const std::string doc =
        fmt::format("{} on {}: {}", drift.title(), after.report.target.release, drift.detail);
    tables.push_back(fmt::format("# old: {}, new: {}\n[{}]\n{}{}", best->answers[0],
                                 best->answers[1], best->name, key("doc", doc), best->keys));
  }
  return std::string(trim(join(tables, "\n")));
}

}  // namespace kfeat
