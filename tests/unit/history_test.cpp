#include "matrix/history/history.hpp"

#include <gtest/gtest.h>

#include "matrix/history/declaration_lines.hpp"
#include "target/trees/release_order.hpp"

namespace kfeat {
namespace {

// Sorts the names from their reverse order, which must give them back as they are.
void expect_in_version_order(const Strings& names) {
  std::vector<VersionKey> keys;
  for (auto name = names.rbegin(); name != names.rend(); ++name) keys.push_back({*name});
  Strings sorted;
  for (const size_t i : version_order(keys)) sorted.push_back(keys[i].kernel);
  EXPECT_EQ(sorted, names);
}

TEST(VersionOrder, TheFirstKernelOfAMinorReleaseComesBeforeItsErrata) {
  expect_in_version_order({"4.18.0-80.el8", "4.18.0-553.el8_10", "4.18.0-553.5.1.el8_10",
                           "kernel-devel-4.18.0-553.16.1.el8_10", "5.14.0-70.13.1.el9_0"});
}

TEST(VersionOrder, CandidatesComeBeforeTheirRelease) {
  expect_in_version_order({"v6.9", "v6.10-rc2", "v6.10-rc10", "v6.10", "v6.10.1"});
  expect_in_version_order({"6.1.0-9-amd64", "6.1.0-59-amd64", "6.12.9+bpo-amd64"});
}

TEST(VersionOrder, RpmAndDpkgDisagreeWhereAWordMeetsANumber) {
  EXPECT_LT(compare_as_rpm("1-553.el8", "1-553.5.el8"), 0);
  EXPECT_GT(compare_as_dpkg("1-553.el8", "1-553.5.el8"), 0);
  for (const auto compare : {compare_as_rpm, compare_as_dpkg}) {
    EXPECT_LT(compare("1.0~rc1", "1.0"), 0);
    EXPECT_GT(compare("1:1.0", "2.0"), 0);
    EXPECT_EQ(compare("1.007", "1.7"), 0);
    EXPECT_LT(compare("1.99999999999999999999", "1.100000000000000000000"), 0);
  }
}

TEST(VersionOrder, TheStackAndThenTheNameDecideBetweenEqualKernels) {
  EXPECT_EQ(version_order({{"6.1", "24.10"}, {"6.1", "5.8", "v10"}, {"6.1", "5.8", "v9"}}),
            (std::vector<size_t>{2, 1, 0}));
}

TEST(Series, AnUpdateKeepsTheSeries) {
  for (const auto& [a, b] : {std::pair("4.18.0-553.el8_10.x86_64", "4.18.0-553.5.1.el8_10.x86_64"),
                             {"4.18.0-240.el8.x86_64", "4.18.0-240.22.1.el8_3.x86_64"},
                             {"5.14.0-362.8.1.el9_3.x86_64", "5.14.0-362.24.1.el9_3.0.1.x86_64"},
                             {"5.3.18-57-default", "5.3.18-150300.59.43-default"},
                             {"5.10.205-195.807.amzn2.x86_64", "5.10.209-198.812.amzn2.x86_64"},
                             {"5.15.0-200.131.27.el8uek.x86_64", "5.15.0-201.135.6.el8uek.x86_64"},
                             {"6.12.111+deb12-amd64", "6.12.122+deb12-amd64"},
                             {"6.8.0-31-generic", "6.8.0-35-generic"},
                             {"6.8.0-060800rc7-generic", "6.8.1-060801-generic"},
                             {"6.8.1-arch1-1", "6.8.2-arch2-1"}}) {
    EXPECT_TRUE(are_of_one_series(a, b)) << a;
  }
}

TEST(Series, AReleaseNamesItsDistribution) {
  for (const auto& [release, name] : {std::pair("4.18.0-553.el8_10.x86_64", "RHEL"),
                                      {"5.15.0-200.131.27.el8uek.x86_64", "Oracle UEK"},
                                      {"6.9.1-1.el9.elrepo.x86_64", "ELRepo"},
                                      {"6.8.5-301.fc40.x86_64", "Fedora"},
                                      {"5.10.205-195.807.amzn2.x86_64", "Amazon Linux"},
                                      {"5.14.21-150500.33.3-azure", "SUSE"},
                                      {"5.3.18-57-default", "SUSE"},
                                      {"6.8.0-1008-azure", "Ubuntu"},
                                      {"6.8.0-31-generic", "Ubuntu"},
                                      {"6.1.0-59-rt-amd64", "Debian"},
                                      {"6.12.111+deb12-amd64", "Debian"},
                                      {"6.13.0-rc2", ""},
                                      {"", ""}}) {
    EXPECT_EQ(distribution_of(release), name) << release;
  }
}

TEST(Series, AnotherMinorFlavourOrDistributionDoesNot) {
  for (const auto& [a, b] : {std::pair("6.1.0-58-amd64", "6.1.0-59-cloud-amd64"),
                             {"6.1.0-58-amd64", "6.12.0-1-amd64"},
                             {"4.18.0-240.el8.x86_64", "4.18.0-305.el8.x86_64"},
                             {"5.14.0-427.13.1.el9_4.x86_64", "5.14.0-503.11.1.el9_5.x86_64"},
                             {"5.14.21-150400.22-default", "5.14.21-150500.53-default"},
                             {"5.3.18-22-default", "5.3.18-57-default"},
                             {"5.10.205-195.807.amzn2.x86_64", "5.10.205-195.807.amzn2.aarch64"}}) {
    EXPECT_FALSE(are_of_one_series(a, b)) << a;
  }
}

Declaration declared(const std::string& text) {
  Declaration declaration;
  declaration.name = "x";
  declaration.text = text;
  return declaration;
}

TEST(DeclarationHistory, OfABodyOnlyTheLinesThatDifferAreShown) {
  EXPECT_EQ(declaration_lines(declared("int x(int a)\n{\n\ta++;\n\treturn a;\n}"),
                              {declared("int x(int a)\n{\n\treturn a;\n}")}),
            (Strings{"int x(int a)", "  a++;"}));
  EXPECT_EQ(declaration_lines(declared("#define x(a) \\\n\t(a + 1)"), {declared("#define x(a) a")}),
            (Strings{"#define x(a)", "  (a + 1)"}));
}

TEST(DeclarationHistory, OfALongTypeOnlyTheMembersThatDifferAreShown) {
  const std::string head = "struct x { int " + std::string(200, 'm') + "; ";
  const Declaration before = declared(head + "int (*f)(int a); int (*g)(int a, int b); };");
  const Declaration after =
      declared(head + "int (*f)(int renamed); int (*g)(int a);\n#if A\nchar c;\n#endif\n};");
  EXPECT_EQ(declaration_lines(after, {before}),
            (Strings{"struct x { ...", "  int (*g)(int a);", "  char c;", "}"}));
}

// Bisects targets that answer as the letters say: y, n, or x for a broken one.
History bisected(const std::string& answers) {
  History history{.topics = {{"P"}}, .bisect = true};
  for (const char letter : answers)
    history.targets.push_back({.spec = CellSpec{.name = std::string(1, letter)}});
  ask_targets(history, [](const std::vector<CellSpec>& specs) {
    std::vector<Cell> cells(specs.size());
    for (size_t i = 0; i < specs.size(); ++i) {
      const Answer answer = specs[i].name == "y" ? Answer::yes : Answer::no;
      if (specs[i].name != "x") cells[i].report.results.push_back({.name = "P", .answer = answer});
    }
    return cells;
  });
  return history;
}

// The last target of each span but the last, and the first of the next.
std::vector<size_t> edges_of(const History& history) {
  const auto spans = history.spans(history.topics[0]);
  std::vector<size_t> edges;
  for (size_t i = 1; i < spans.size(); ++i) append(edges, {spans[i - 1].last(), spans[i].first()});
  return edges;
}

TEST(Bisect, FindsAChangeAnywhereInThirtyTargetsByAskingSeven) {
  for (size_t change = 1; change < 30; ++change) {
    const History history = bisected(std::string(change, 'n') + std::string(30 - change, 'y'));
    EXPECT_EQ(edges_of(history), (std::vector{change - 1, change}));
    EXPECT_LE(std::ranges::count_if(history.targets, &HistoryTarget::asked), 7);
  }
}

TEST(Bisect, StepsOverBrokenTargetsAtTheEndsAndAtTheChange) {
  EXPECT_EQ(edges_of(bisected("xxnnnyyyx")), (std::vector<size_t>{4, 5}));
  EXPECT_EQ(edges_of(bisected("nnnxxxyyy")), (std::vector<size_t>{2, 6}));
  EXPECT_TRUE(edges_of(bisected("xxx")).empty());
}

TEST(Bisect, AsksOnlyTheEndsIfTheyAgree) {
  EXPECT_EQ(std::ranges::count_if(bisected("nnyynn").targets, &HistoryTarget::asked), 2);
}

}  // namespace
}  // namespace kfeat
