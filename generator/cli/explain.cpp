#include "drift/explain.hpp"

#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "report/report_json.hpp"
#include "report/terminal.hpp"

namespace kfeat {
namespace {

Json to_json(const Explanation& found) {
  Json json = Json::object({{"format", 1},
                            {"target", to_json(found.target)},
                            {"name", found.name},
                            {"kind", found.result ? "probe" : "name"}});
  if (found.result) {
    for (auto& [key, value] : to_json(*found.result, "").members()) {
      if (key != "declarations") json.add(key, value);
    }
    Json chain = Json::array();
    for (const auto& link : found.chain) {
      chain.push(Json::object({{"condition", link.condition},
                               {"depth", link.depth},
                               {"answer", link.answer},
                               {"met", link.met},
                               {"reason", Json::text_or_null(link.reason)}}));
    }
    json.add("defined", found.defined);
    json.add("chain", chain);
    json.add("snippet", Json::text_or_null(found.snippet));
    json.add("diagnostic", Json::text_or_null(found.diagnostic));
    json.add("command", Json::text_or_null(found.command));
  }
  json.add("header", Json::text_or_null(found.header));
  json.add("declarations", to_json(found.declarations));
  json.add("shadows", found.shadowed);
  const Export* entry = found.exported.entry;
  json.add("export",
           entry == nullptr
               ? Json()
               : Json::object({{"symbol", found.symbol},
                               {"module", entry->module},
                               {"crc", fmt::format("0x{:08x}", entry->crc)},
                               {"gpl_only", entry->gpl_only},
                               {"namespace", Json::text_or_null(entry->name_space)},
                               {"origin", found.exported.from_ofed ? "OFED" : "kernel"},
                               {"obstacle", Json::text_or_null(found.exported.obstacle)}}));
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
    field("answer", console.paint(colour_of(result->answer), result->shown()) +
                        (result->reason.empty() ? "" : ": " + result->reason));
  }
  Strings chain;
  for (const auto& link : found.chain) {
    chain.push_back(fmt::format(
        "{}{}: {}{}{}", std::string(2 * static_cast<size_t>(link.depth), ' '), link.condition,
        link.answer, link.reason.empty() ? "" : " (" + link.reason + ")",
        link.met ? "" : "  <- not met"));
  }
  field("depends on", join(chain, "\n"));
  field("snippet", found.snippet);
  field("diagnostic", found.diagnostic);
  field("header", found.header);
  for (const auto& entry : found.declarations) {
    field("declaration",
          fmt::format("{}:{} (the {}'s)\n{}", entry.file, entry.line, entry.origin, entry.text));
  }
  field("shadows", join(found.shadowed, "\n"));
  field("export", describe_export(found));
  if (!found.command.empty()) console.print("\nto repeat it:\n" + found.command);
}

class Explain : public Subcommand {
 public:
  void declare(Parser& parser) override {
    parser.argument("NAME", name_, "A probe, or a C name such as rdma_reject or 'struct ib_qp'");
    target_.declare(parser);
    probes_.declare(parser);
    parser.flag("--json", json_, "Print the explanation as JSON");
    run_.declare(parser);
  }

  Exit run(Console& console) override {
    const auto shop = run_.open(console);
    const Probes probes = probes_.load();
    // A C name is looked up in the kernel.
    const bool given = std::any_of(probes.begin(), probes.end(),
                                   [&](const Probe& probe) { return probe.name == name_; });
    Target target(given ? target_.resolve_for(probes) : target_.resolve(), *shop);
    Engine engine(target, run_.engine_kind(), *shop);
    const Explanation found = explain(name_, probes, target, engine);
    json_ ? console.print(to_json(found).dump()) : print(found, console);
    return Exit::done;
  }

 private:
  std::string name_;
  TargetFlags target_;
  ProbeFlags probes_;
  RunFlags run_;
  bool json_ = false;
};

}  // namespace

SubcommandEntry explain_command() {
  return {"explain", "Show why a probe got its answer, or what a C name is on a target",
          "  kfeat explain HAVE_RDMA_CREATE_ID_4ARG\n"
          "  kfeat explain rdma_reject --with-o2ib /usr/src/ofa_kernel/default",
          std::make_shared<Explain>()};
}

}  // namespace kfeat
