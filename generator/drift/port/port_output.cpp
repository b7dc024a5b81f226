#include "drift/port/port_output.hpp"

#include <nlohmann/json.hpp>

#include "engine/report/report_json.hpp"
#include "engine/report/terminal.hpp"

namespace kfeat {
namespace {

constexpr size_t kMostErrorsShown = 20;

// For each `WhyLeft`, its word in the JSON and its heading.
constexpr std::array<std::pair<const char*, const char*>, 5> kReasons = {
    {{"not_compiled", "no target compiles them"},
     {"same_branch", "every target takes the same branch"},
     {"both_compile", "both branches compile, so only a person can say which is right"},
     {"no_reason_found", "a branch fails, but the targets do not show which change is the reason"},
     {"no_probe_fits", "no probe gives every target the branch that it has now"}}};

// "a.c:3, 9; b.c:4", since a driver may test one version in dozens of places.
std::string joined_places(const Strings& places) {
  std::string text;
  std::string file;
  for (const auto& place : places) {
    const size_t colon = place.rfind(':');
    const bool is_same_file = std::exchange(file, place.substr(0, colon)) == place.substr(0, colon);
    text += is_same_file ? ", " + place.substr(colon + 1) : (text.empty() ? "" : "; ") + place;
  }
  return printable(text);
}

// One entry for all the tests that have the same two lines of description.
void print_tests(const std::vector<const PortedTest*>& tests, Console& console) {
  std::vector<std::pair<Strings, Strings>> entries;
  for (const PortedTest* test : tests) {
    Strings said = {"  " + test->condition};
    if (!test->new_condition.empty()) said.push_back("    now " + test->new_condition);
    if (!test->wrong_on.empty())
      said.push_back("    it was wrong on " + join(test->wrong_on, ", "));
    if (!test->probes_of_version.empty())
      said.push_back("    check it: other tests of this version now use " +
                     join(test->probes_of_version, ", "));
    auto entry = std::ranges::find(entries, said, &std::pair<Strings, Strings>::first);
    if (entry == entries.end()) entry = entries.insert(entry, {said, {}});
    entry->second.push_back(test->place);
  }
  for (const auto& [said, places] : entries) {
    for (const auto& line : said) console.print(printable(line));
    console.print("    at " + joined_places(places));
  }
}

void print_errors(const PortOutcome& outcome, Console& console) {
  console.print(console.paint(Colour::red, "\nstill failing on " + printable(outcome.name)));
  std::set<std::string> told;
  for (size_t i = 0; i < outcome.errors.size(); ++i) {
    const LeftError& left = outcome.errors[i];
    if (i == kMostErrorsShown && !console.verbose) {
      return console.print(
          fmt::format("  and {} more, which --verbose shows", outcome.errors.size() - i));
    }
    console.print(printable(fmt::format("  {}: {}", left.error.origin(), left.error.message)));
    if (!left.advice.empty()) console.print("    fix: " + left.advice);
    if (!left.successor || !told.insert(left.missing).second) continue;
    for (const auto& line : successor_lines(*left.successor)) console.print("    " + line);
  }
}

std::string verdict(size_t errors) {
  return errors == 0 ? "builds" : count_of(errors, "error");
}

}  // namespace

void print_port(const PortResult& result, Console& console) {
  std::vector<const PortedTest*> converted;
  std::map<WhyLeft, std::vector<const PortedTest*>> left;
  for (const auto& test : result.tests)
    (test.new_condition.empty() ? left[test.why_left] : converted).push_back(&test);
  for (const auto& [why, tests] : left) {
    console.print(console.paint(
        Colour::bold,
        fmt::format("left alone, since {}", kReasons.at(static_cast<size_t>(why)).second)));
    print_tests(tests, console);
  }
  if (!converted.empty()) console.print(console.paint(Colour::bold, "converted"));
  print_tests(converted, console);
  std::vector<Strings> rows = {{"target", "before", "after"}};
  for (const auto& outcome : result.targets) {
    if (!outcome.errors.empty()) print_errors(outcome, console);
    rows.push_back(
        {printable(outcome.name), verdict(outcome.errors_before),
         verdict(outcome.errors.size()) + (outcome.errors_before == 0 ? ", the same code" : "")});
  }
  console.print();
  print_table(rows, console);
  console.print(fmt::format(
      "\n{} of {} converted, with {}; it took {} and {} of single files", converted.size(),
      count_of(result.tests.size(), "version test"), count_of(result.probes.size(), "probe"),
      count_of(result.builds, "build"), count_of(result.compiles, "compile")));
}

Json to_json(const PortResult& result) {
  Json targets = Json::array();
  for (const auto& outcome : result.targets) {
    Json errors = Json::array();
    for (const auto& left : outcome.errors) {
      errors.push_back(Json::object({{"place", left.error.origin()},
                                     {"message", left.error.message},
                                     {"missing", text_or_null(left.missing)},
                                     {"successor", to_json(left.successor)},
                                     {"advice", text_or_null(left.advice)}}));
    }
    targets.push_back(Json::object({{"name", outcome.name},
                                    {"target", to_json(outcome.target)},
                                    {"built_before", outcome.errors_before == 0},
                                    {"errors_before", outcome.errors_before},
                                    {"builds", outcome.errors.empty()},
                                    {"errors", errors}}));
  }
  Json tests = Json::array();
  for (const auto& test : result.tests) {
    const char* why = kReasons.at(static_cast<size_t>(test.why_left)).first;
    tests.push_back(Json::object({{"place", test.place},
                                  {"condition", test.condition},
                                  {"new_condition", text_or_null(test.new_condition)},
                                  {"probes", test.probes},
                                  {"left", text_or_null(test.new_condition.empty() ? why : "")},
                                  {"wrong_on", test.wrong_on},
                                  {"probes_of_version", test.probes_of_version}}));
  }
  Json probes = Json::object();
  for (const auto& made : result.probes) {
    add_member(probes, made.probe.name,
               Json::object({{"question", describe(made.probe)},
                             {"built_in", made.home == MadeProbe::Home::built_in_pack},
                             {"answers", made.answers}}));
  }
  return Json::object({{"format", 1},
                       {"targets", targets},
                       {"tests", tests},
                       {"probes", probes},
                       {"builds", result.builds},
                       {"compiles", result.compiles}});
}

}  // namespace kfeat
