#include "drift/audit.hpp"

#include "cli/commands.hpp"
#include "report/report_json.hpp"

namespace kfeat {
namespace {

Json to_json(const Audit& found) {
  Json undefined = Json::array();
  for (const auto& macro : found.undefined) {
    undefined.push(Json::object({{"name", macro.name},
                                 {"places", macro.places},
                                 {"nearest", Json::text_or_null(macro.nearest)}}));
  }
  Json constant = Json::object();
  for (const auto& [macro, answer] : found.constant) constant.add(macro, answer);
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

class AuditCommand : public Subcommand {
 public:
  void declare(Parser& parser) override {
    parser.option("--source", source_, "DIR", "The module's source");
    parser.arguments("REPORTS", reports_, "kfeat.json files, or the folders that hold them");
    parser.flag("--json", json_, "Print the findings as JSON");
  }

  Exit run(Console& console) override {
    if (source_.empty() || reports_.empty())
      throw bad_input("audit needs --source DIR and at least one kfeat.json");
    std::vector<Report> reports;
    for (const auto& typed : reports_) {
      const fs::path path = user_path(typed);
      reports.push_back(read_report(is_folder(path) ? path / "kfeat.json" : path));
    }
    const Audit found = audit(user_path(source_), reports);
    json_ ? console.print(to_json(found).dump()) : print(found, reports.size(), console);
    return found.undefined.empty() ? Exit::done : Exit::finding;
  }

 private:
  std::string source_;
  Strings reports_;
  bool json_ = false;
};

}  // namespace

SubcommandEntry audit_command() {
  return {"audit", "Find macros that are tested but never probed, unused, or constant",
          "  kfeat audit --source driver kfeat.json\n  kfeat audit --source driver el8/kfeat.json "
          "el9/kfeat.json",
          std::make_shared<AuditCommand>()};
}

}  // namespace kfeat
