#include "base/ctext/directives.hpp"

#include "helpers.hpp"
#include "import/checks/test_program.hpp"

namespace kfeat {
namespace {

// Each directive as "FIRST-LAST keyword arguments", where those are its line numbers.
Strings directive_outline(std::string_view text) {
  Strings outline;
  for (const auto& directive : read_directives(text)) {
    outline.push_back(
        fmt::format("{}-{} {}", directive.line, directive.last_line, directive.keyword));
    for (const auto token : directive.arguments) outline.back().append(" ").append(token);
  }
  return outline;
}

TEST(Directives, OnlyAHashThatStartsALineStartsADirective) {
  EXPECT_EQ(directive_outline("a # if\n/* #if\n#if */\n// #if\n\"#if\"\n /**/ # ifdef X\n#\nb"),
            (Strings{"6-6 ifdef X", "7-7 "}));
}

TEST(Directives, ABackslashOrACommentContinuesADirective) {
  EXPECT_EQ(directive_outline("#if A \\\n + B /*\n*/ + C\nx\n#endif /* a\nb */\ny"),
            (Strings{"1-3 if A + B + C", "5-6 endif"}));
}

TEST(Directives, NeitherALoneQuoteNorACommentMarkInALineCommentHidesTheNextDirective) {
  EXPECT_EQ(directive_outline("#error don't\n#undef A // rdma/*.h\n  #undef B"),
            (Strings{"1-1 error don 't", "2-2 undef A", "3-3 undef B"}));
}

TEST(Directives, EachKnowsTheBranchThatItStandsInAndWhereItsOwnEnds) {
  std::vector<int> parents;
  std::vector<int> ends;
  for (const auto& directive : read_directives(
           "#if A\n#ifdef B\n#define X\n#endif\n#elif C\n#else\n#define Y\n#endif\n#define Z\n")) {
    parents.push_back(directive.parent ? static_cast<int>(*directive.parent) : -1);
    ends.push_back(directive.branch_end ? static_cast<int>(*directive.branch_end) : -1);
  }
  EXPECT_EQ(parents, (std::vector{-1, 0, 1, 1, 0, 4, 5, 5, -1}));
  EXPECT_EQ(ends, (std::vector{4, 3, -1, -1, 5, 7, -1, -1, -1}));
}

TEST(Directives, AStrayEndifClosesNothingAndAnUnclosedGroupHasNoEnd) {
  const auto directives = read_directives("#endif\n#else\n#if A\n");
  ASSERT_EQ(directives.size(), 3U);
  for (const auto& directive : directives) EXPECT_FALSE(directive.parent || directive.branch_end);
}

TEST(TestProgram, AGroupThatNeedsAnUndefinedMacroIsDroppedWithTheGroupsInIt) {
  for (const std::string opening : {"#ifdef U", "#if defined(U) && \\\n V"}) {
    const std::string program = "int a;\n" + opening + "\n#if B\n#else\n#endif\n#endif\nint b;\n";
    EXPECT_EQ(question_of_program(program, {"U"}).prelude, "int a;\nint b;");
  }
}

TEST(TestProgram, AGroupThatMayBeCompiledStays) {
  for (const char* program :
       {"#ifdef U\n#else\nint a;\n#endif", "#ifndef U\nint a;\n#endif", "#ifdef V\nint a;\n#endif",
        "#if defined(U) && V \\\n|| W\nint a;\n#endif"}) {
    EXPECT_EQ(question_of_program(program, {"U"}).prelude, program);
  }
}

}  // namespace
}  // namespace kfeat
