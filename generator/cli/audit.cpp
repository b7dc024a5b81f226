#include "drift/audit.hpp"

#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "engine/report/report_json.hpp"
#include "matrix/matrix.hpp"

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

// The report in a kfeat.json, those in a matrix.json, or those of a folder with either.
std::vector<Report> reports_at(const fs::path& path) {
  const bool of_matrix = is_file(path / "matrix.json") && !is_file(path / "kfeat.json");
  const fs::path file = is_folder(path) ? path / (of_matrix ? "matrix.json" : "kfeat.json") : path;
  std::vector<Report> reports;
  for (auto& cell : read_saved_cells(file)) {
    // No module can be built for an unsupported cell, so it is none of the module's targets.
    if (cell.is_unsupported()) continue;
    if (!cell.name.empty() && cell.report.results.empty()) {
      throw broken(
          "{}: the cell '{}' has no answers, so nothing can be said of all targets\nfix: mend that "
          "cell, or name the folders of the other cells",
          file.string(), printable(cell.name));
    }
    // matrix.json does not say where the cache is, in which the trees of packages are unpacked.
    if (const fs::path own = file.parent_path() / cell.folder() / "kfeat.json";
        !cell.name.empty() && is_file(own)) {
      const TargetInfo target = read_report(own).target;
      if (target.release == cell.report.target.release) cell.report.target = target;
    }
    reports.push_back(std::move(cell.report));
  }
  if (reports.empty()) throw bad_input("{} has no cells with answers", file.string());
  return reports;
}

}  // namespace

Exit run_audit(Parser& parser, Console& console) {
  std::string source;
  Strings paths;
  bool as_json = false;
  parser.option("--source", source, "DIR", "The module's source");
  parser.arguments("REPORTS", paths,
                   "kfeat.json or matrix.json files, or the folders that hold them");
  parser.flag("--json", as_json, "Print the findings as JSON");
  parser.parse();

  if (source.empty() || paths.empty())
    throw bad_input("audit needs --source DIR and at least one kfeat.json");
  std::vector<Report> reports;
  for (const auto& typed : paths) append(reports, reports_at(user_path(typed)));
  const Audit found = audit(user_path(source), reports);
  as_json ? console.print(dump(to_json(found))) : print(found, reports.size(), console);
  return found.undefined.empty() ? Exit::done : Exit::finding;
}

}  // namespace kfeat
