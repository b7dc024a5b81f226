#include "drift/audit.hpp"

#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "engine/report/report_json.hpp"

namespace kfeat {
namespace {

Json to_json(const Audit& found) {
  Json undefined = Json::array();
  for (const auto& macro : found.undefined) {
    undefined.push_back(Json::object({{"name", macro.name},
                                      {"places", macro.places},
                                      {"nearest", text_or_null(macro.nearest)}}));
  }
  Json constant = Json::object();
  for (const auto& [macro, answer] : found.constant) add_member(constant, macro, answer);
  return Json::object(
      {{"format", 1}, {"undefined", undefined}, {"unused", found.unused}, {"constant", constant}});
}

void print(const Audit& found, size_t reports, Console& console) {
  for (const auto& macro : found.undefined) {
    for (const auto& place : macro.places) {
      console.print(
          fmt::format("{}: {} is tested, but nothing defines it{}", place,
                      console.paint(Colour::red, macro.name),
                      macro.nearest.empty() ? "" : "; did you mean " + macro.nearest + "?"));
    }
  }
  if (console.quiet) return;
  if (found.undefined.empty())
    console.print("every HAVE_ macro that the source tests is probed or defined");
  if (!found.unused.empty())
    console.print("\nprobed, but unused in the source:\n" + indent(join(found.unused, "\n"), "  "));
  // One that is unused has no compat code to remove.
  Strings constant;
  for (const auto& [macro, answer] : found.constant) {
    if (!has(found.unused, macro))
      constant.push_back(fmt::format("  {}: always {}", macro, answer));
  }
  if (constant.empty()) return;
  console.print(fmt::format("\nthe same in all {} reports, so their compat code can go:\n{}",
                            reports, join(constant, "\n")));
}

}  // namespace

Exit run_audit(Parser& parser, Console& console) {
  std::string source;
  Strings paths;
  bool as_json = false;
  parser.option("--source", source, "DIR", "The module's source");
  parser.arguments("REPORTS", paths, "kfeat.json files, or the folders that hold them");
  parser.flag("--json", as_json, "Print the findings as JSON");
  parser.parse();

  if (source.empty() || paths.empty())
    throw bad_input("audit needs --source DIR and at least one kfeat.json");
  std::vector<Report> reports;
  for (const auto& typed : paths) {
    const fs::path path = user_path(typed);
    reports.push_back(read_report(is_folder(path) ? path / "kfeat.json" : path));
  }
  const Audit found = audit(user_path(source), reports);
  as_json ? console.print(dump(to_json(found))) : print(found, reports.size(), console);
  return found.undefined.empty() ? Exit::done : Exit::finding;
}

}  // namespace kfeat
