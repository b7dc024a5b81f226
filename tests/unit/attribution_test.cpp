#include "engine/query/attribution.hpp"

#include "helpers.hpp"

namespace kfeat {
namespace {

/// Output in which `@` stands for the marker after the includes. Without one, that comes first.
Diagnostics marked(std::string_view output) {
  const std::string text = (contains(output, "@") ? "" : "@") + std::string(output);
  return parse_diagnostics(
      replace_all(text, "@", "f.c:1:9: note: '#pragma message: kfeat: snippet'\n") +
      "f.c:1:9: warning: kfeat: end [-W#pragma-messages]\n");
}

CompileError error_for(size_t index, size_t queries, std::string_view output) {
  return std::get<CompileError>(attribute_errors(queries, marked(output)).at(index));
}

/// For each query: "yes", "no", "again", or the size of the file that it is next asked in.
Strings outcomes(size_t queries, std::string_view output) {
  Strings shown;
  const Overloaded show{
      [](Passed) -> std::string { return "yes"; },
      [](const CompileError&) -> std::string { return "no"; },
      [](Retry retry) { return retry.limit == 0 ? "again" : std::to_string(retry.limit); }};
  for (const auto& outcome : attribute_errors(queries, marked(output)))
    shown.push_back(std::visit(show, outcome));
  return shown;
}

TEST(Attribution, AnErrorProvesItsOwnersNoAndNobodysYes) {
  EXPECT_EQ(outcomes(3, "kfeat-probe-1.c:2:1: error: x\n"), (Strings{"again", "no", "again"}));
}

TEST(Attribution, AnErrorWithNoOwnerHalvesTheFileAndProvesNothing) {
  const std::string owned = "kfeat-probe-0.c:2:1: error: x\n";
  for (const std::string& output :
       {"/k/a.h:1:1: error: y\n@" + owned, owned + "kfeat-frame.c:1:1: error: y\n",
        owned + "kfeat-probe-9.c:1:1: error: y\n"}) {
    EXPECT_EQ(outcomes(3, output), (Strings{"2", "2", "2"}));
  }
}

TEST(Attribution, AnErrorInAMacrosDefinitionBelongsToTheCheckThatGccNames) {
  EXPECT_EQ(outcomes(3,
                     "/k/a.h: In function '__kfeat_check_1':\n/k/a.h:1:1: error: x\n"
                     "/k/a.h: At top level:\n/k/a.h:1:1: error: y\n"),
            (Strings{"again", "no", "again"}));
}

TEST(Attribution, AnErrorAtFileScopeHasItsOwnerAskedAlone) {
  EXPECT_EQ(outcomes(2, "kfeat-output-1.c:1:1: error: x\n"), (Strings{"again", "1"}));
}

TEST(Attribution, AnErrorThatComesOfSharingHasItsOwnerAskedAlone) {
  EXPECT_EQ(
      outcomes(2,
               "kfeat-probe-0.c:1:1: error: macro \"kfeat_trap\" passed 1 arguments\n"
               "kfeat-probe-0.c:1:1: error: x\nkfeat-probe-1.c:1:1: error: too many arguments\n"
               "kfeat-trap.c:1:9: note: macro 'kfeat_trap' defined here\n"),
      (Strings{"1", "1"}));
}

TEST(Attribution, AWarningInTheTargetsHeadersDecidesNothing) {
  EXPECT_EQ(outcomes(2,
                     "/k/a.h:1:1: warning: x [-Wint-conversion]\n@"
                     "kfeat-probe-1.c:1:1: warning: x [-Wint-conversion]\n"),
            (Strings{"again", "no"}));
}

TEST(Attribution, AWarningAfterTheIncludesDecidesUnderAnyFileName) {
  EXPECT_EQ(outcomes(1, "configure:1234:1: warning: x [-Wint-conversion]\n"), Strings{"no"});
}

TEST(Attribution, AnErrorThatRefersToAnotherCheckHasItsOwnerAskedAlone) {
  EXPECT_EQ(
      outcomes(2,
               "kfeat-probe-1.c:1:1: error: conflicting types\nkfeat-probe-0.c:1:1: note: here\n"),
      (Strings{"again", "1"}));
}

TEST(Attribution, NoErrorIsTrustedIfTheCompilerDidNotReachTheEnd) {
  Diagnostics said = marked("kfeat-probe-1.c:2:1: error: x\n");
  said.reached_end = false;
  EXPECT_EQ(std::get<Retry>(attribute_errors(4, said).at(1)).limit, 2U);
}

TEST(Attribution, ANoCarriesItsFirstErrorUnderANeutralName) {
  const CompileError error =
      error_for(1, 2, "kfeat-probe-1.c:2:1: error: x\nkfeat-probe-1.c:3:1: error: y\n");
  EXPECT_EQ(error.message, "probe.c:2:1: error: x");
  EXPECT_FALSE(error.in_header);
}

TEST(Attribution, ALoneQueryIsToldThatItsErrorLiesInAHeader) {
  EXPECT_TRUE(error_for(0, 1, "/k/a.h:1:1: error: x\n").in_header);
}

}  // namespace
}  // namespace kfeat
