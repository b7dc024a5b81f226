#include "drift/suggest.hpp"

#include <span>

#include "probe/catalogue.hpp"
#include "probe/pack_file.hpp"
#include "support/error.hpp"
#include "support/json.hpp"

namespace kfeat {
namespace {

// A JSON string is a TOML string too.
std::string key(std::string_view name, const Json& value) {
  return fmt::format("{} = {}\n", name, value.dump(-1));
}

std::string macro_name(const Drift& drift, std::string_view suffix) {
  std::string name =
      "HAVE_" + (drift.member.empty() ? drift.name : words(drift.name).back() + "_" + drift.member);
  for (char& c : name) c = is_identifier_char(c) ? static_cast<char>(std::toupper(c)) : '_';
  return name.append(suffix);
}

// The name's suffix and the keys of a probe for this drift.
std::pair<std::string, std::string> question(const Drift& drift) {
  const bool retyped = drift.kind == DriftKind::type;
  if (drift.entity == "header") return {"", key("header", drift.name)};
  if (!drift.member.empty()) {
    return {retyped ? "_NEW_TYPE" : "", key("type", drift.name) + key("member", drift.member) +
                                            (retyped ? key("signature", drift.new_type) : "")};
  }
  if (drift.kind == DriftKind::lost_export)
    return {"_EXPORTED",
            key("exported", drift.after.empty() ? drift.name : drift.after.back().name)};
  if (drift.kind == DriftKind::arity) {
    return {fmt::format("_{}ARG{}", drift.new_arity, drift.new_arity == 1 ? "" : "S"),
            key("function", drift.name) + key("args", drift.new_arity)};
  }
  if (retyped && drift.entity == "function")
    return {"_NEW_TYPE", key("function", drift.name) + key("signature", drift.new_type)};
  if (retyped) {
    return {
        "_NEW_TYPE",
        key("code", fmt::format("BUILD_BUG_ON(!__builtin_types_compatible_p(__typeof__({}), {}));",
                                drift.name, drift.new_type))};
  }
  if (drift.entity == "variable") return {"", key("code", fmt::format("(void)&{};", drift.name))};
  return {"", key(drift.entity == "function" || drift.entity == "type" ? drift.entity : "constant",
                  drift.name)};
}

struct Candidate {
  const Drift* drift;
  std::string name;
  std::string keys;
  std::array<std::string, 2> answers;
};

// One probe whose headers do not stand alone must not cost the others their answers.
void ask(std::span<Candidate> candidates, Engine& engine, size_t side) {
  std::string pack;
  for (const auto& candidate : candidates)
    pack += fmt::format("[{}]\n{}", candidate.name, candidate.keys);
  try {
    const Report report = engine.run(order_probes(parse_pack_file(pack, "the suggested pack", "")));
    for (auto& candidate : candidates)
      candidate.answers.at(side) = report.find(candidate.name)->shown();
  } catch (const Error&) {
    if (candidates.size() < 2) return;
    ask(candidates.first(candidates.size() / 2), engine, side);
    ask(candidates.subspan(candidates.size() / 2), engine, side);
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
    auto [suffix, keys] = question(drift);
    while (!taken.insert(macro_name(drift, suffix)).second) suffix += "_HERE";
    Strings includes = drift.includes;
    std::erase_if(includes, [&](const std::string& name) {
      return name == "linux/module.h" ||
             (drift.kind != DriftKind::vanished && !after.target.toolchain().find_header(name));
    });
    if (!includes.empty() && drift.kind != DriftKind::lost_export)
      keys += key("includes", includes);
    if (std::any_of(includes.begin(), includes.end(), is_rdma_header))
      keys += key("requires", Strings{"HAVE_O2IB"});
    candidates.push_back({&drift, macro_name(drift, suffix), keys});
  }
  if (candidates.empty()) return "# The source meets no drift, so there is nothing to probe.";
  ask(candidates, before.engine, 0);
  ask(candidates, after.engine, 1);
  Strings tables;
  for (const auto& [drift, name, keys, answers] : candidates) {
    if (answers[0].empty() || answers[1].empty() || answers[0] == answers[1]) {
      tables.push_back(
          fmt::format("# No probe was found for {}: {}\n", drift->title(), drift->detail));
      continue;
    }
    tables.push_back(
        fmt::format("# old: {}, new: {}\n[{}]\n{}{}", answers[0], answers[1], name,
                    key("doc", fmt::format("{} on {}: {}", drift->title(),
                                           after.report.target.release, drift->detail)),
                    keys));
  }
  return std::string(trim(join(tables, "\n")));
}

}  // namespace kfeat
