#include "drift/explain.hpp"

#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "drift/change.hpp"
#include "drift/name_lookup.hpp"
#include "engine/report/report_json.hpp"
#include "engine/report/terminal.hpp"
#include "target/toolchain/kbuild.hpp"

namespace kfeat {
namespace {

Json to_json(const Explanation& found) {
  Json json = Json::object({{"format", 1},
                            {"target", to_json(found.target)},
                            {"name", found.name},
                            {"kind", found.result ? "probe" : "name"}});
  if (found.result) {
    json.update(to_json(*found.result, ""));
    json.erase("declarations");
    Json chain = Json::array();
    for (const auto& link : found.chain) {
      chain.push_back(Json::object({{"condition", link.condition.spelling()},
                                    {"depth", link.depth},
                                    {"answer", link.answer},
                                    {"met", link.met},
                                    {"reason", text_or_null(link.reason)}}));
    }
    add_member(json, "defined", found.defined);
    add_member(json, "keys", found.keys);
    add_member(json, "chain", chain);
    add_member(json, "snippet", text_or_null(found.compile.snippet));
    add_member(json, "diagnostic", text_or_null(found.compile.diagnostic));
    add_member(json, "elsewhere", text_or_null(found.elsewhere));
    add_member(json, "command", text_or_null(found.compile.command));
  }
  add_member(json, "header", text_or_null(found.header));
  add_member(json, "declarations", to_json(found.declarations));
  add_member(json, "shadows", found.shadowed);
  const Export* entry = found.exported.entry;
  add_member(json, "export",
             entry == nullptr
                 ? Json()
                 : Json::object({{"symbol", found.symbol},
                                 {"module", entry->module},
                                 {"crc", fmt::format("0x{:08x}", entry->crc)},
                                 {"gpl_only", entry->gpl_only},
                                 {"namespace", text_or_null(entry->name_space)},
                                 {"origin", found.exported.from_ofed ? "OFED" : "kernel"},
                                 {"obstacle", text_or_null(found.exported.obstacle)}}));
  const auto& former = found.former;
  add_member(json, "former",
             former ? Json::object({{"name", former->name},
                                    {"release", former->release},
                                    {"declarations", to_json(former->declarations)}})
                    : Json());
  add_member(json, "successor", to_json(former ? former->successor : std::nullopt));
  return json;
}

std::string describe_export(const Explanation& found) {
  const Export* entry = found.exported.entry;
  if (entry == nullptr) return found.exported.obstacle;
  Strings parts = {fmt::format("{} by the {}'s {}", found.symbol,
                               found.exported.from_ofed ? "OFED" : "kernel", entry->module),
                   entry->crc == 0 ? "no CRC" : fmt::format("CRC 0x{:08x}", entry->crc)};
  if (entry->gpl_only) parts.emplace_back("GPL only");
  if (!entry->name_space.empty()) parts.push_back(fmt::format("namespace {}", entry->name_space));
  return join(parts, ", ") +
         (found.exported.obstacle.empty() ? "" : "\nbut " + found.exported.obstacle);
}

void print(const Explanation& found, Console& console) {
  const auto field = [&](std::string_view label, const std::string& text) {
    if (!text.empty())
      console.print(fmt::format("{:<12}{}", label, trim(indent(text, std::string(12, ' ')))));
  };
  print_target(found.target, console);
  console.print();
  field(found.result ? "probe" : "name", console.paint(Colour::bold, found.name));
  if (const auto& result = found.result) {
    field("defined", found.defined);
    field("doc", result->doc);
    field("question", result->question);
    field("keys", join(found.keys, "\n"));
    field("answer", console.paint(colour_of(result->answer), result->shown()) +
                        (result->reason.empty() ? "" : ": " + result->reason));
  }
  Strings chain;
  for (const auto& link : found.chain) {
    chain.push_back(fmt::format(
        "{}{}: {}{}{}", std::string(2 * static_cast<size_t>(link.depth), ' '),
        link.condition.spelling(), link.answer, link.reason.empty() ? "" : " (" + link.reason + ")",
        link.met ? "" : "  <- not met"));
  }
  field("depends on", join(chain, "\n"));
  field("snippet", found.compile.snippet);
  field("diagnostic", found.compile.diagnostic);
  field("header", found.header);
  for (const auto& entry : found.declarations)
    field("declaration", place_of(entry) + "\n" + entry.text);
  if (!found.elsewhere.empty())
    field("elsewhere",
          fmt::format("<{}> declares it, and the probe does not include that", found.elsewhere));
  if (const auto& former = found.former) {
    Strings was = {fmt::format("{} had {}", former->release, former->name)};
    for (const auto& entry : former->declarations) append(was, {place_of(entry), entry.text});
    field("before", join(was, "\n"));
    field("now", former->successor ? join(successor_lines(*former->successor), "\n")
                                   : "it is gone, and the headers point to no successor");
  }
  field("shadows", join(found.shadowed, "\n"));
  field("export", describe_export(found));
  if (!found.compile.command.empty()) console.print("\nto repeat it:\n" + found.compile.command);
}

}  // namespace

Exit run_explain(Parser& parser, Console& console) {
  std::string name;
  std::string prefix;
  TargetFlags target_flags;
  ProbeFlags probe_flags;
  RunFlags run_flags;
  TargetOptions older;
  Strings old_assignments;
  bool as_json = false;
  parser.argument("NAME", name,
                  "A probe, a header, or a C name such as rdma_reject or 'struct ib_qp.qp_num'");
  target_flags.declare(parser);
  probe_flags.declare(parser);
  parser.option("--prefix", prefix, "P", "The prefix with which NAME may be a probe's macro");
  parser.option("--old-linux", older.linux_tree, "DIR|RELEASE|PACKAGE",
                "A kernel that still has NAME (default: the older ones installed)");
  parser.option("--old-make", old_assignments, "VAR=value",
                "For that kernel's Kbuild; may be repeated");
  parser.flag("--json", as_json, "Print the explanation as JSON");
  run_flags.declare(parser);
  parser.parse();

  const auto context = run_flags.open(console);
  const Probes probes = probe_flags.load(console);
  name = without_prefix(name, prefix, probes);
  // A C name is looked up in the kernel.
  const bool given =
      std::ranges::any_of(probes, [&](const Probe& probe) { return probe.name == name; });
  Target target(given ? target_flags.resolve_for(probes) : target_flags.resolve(), *context);
  Engine engine(target, {run_flags.engine_kind(), true}, *context);
  older.make = parse_make_variables(old_assignments);
  older.make.insert(target.options().make.begin(), target.options().make.end());
  const Explanation found = explain(name, probes, engine, older, *context);
  as_json ? console.print(dump(to_json(found))) : print(found, console);
  if (!found.refusal.empty()) throw bad_input("{}", found.refusal);
  return Exit::done;
}

}  // namespace kfeat
