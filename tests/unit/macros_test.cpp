#include "engine/macro_calls.hpp"
#include "engine/snippets.hpp"
#include "engine/survey.hpp"
#include "helpers.hpp"

namespace kfeat {
namespace {

Survey survey_of(const std::string& text) {
  return Survey(text + survey_source({}));
}

/// The number of named parameters, with "+" if more may follow; or "no" or "unknown".
std::string arity(const Survey& survey, std::string_view name) {
  const auto fact = survey.function_like_macro(name);
  if (!fact) return "unknown";
  return fact->holds ? fmt::format("{}{}", fact->parameters, fact->variadic ? "+" : "") : "no";
}

TEST(Survey, OnlyWholeNamesInTheTextOrAMacroAreMentioned) {
  const Survey survey = survey_of("# 1 \"/k/marker.h\"\nint ib_query(void);\n#define M hidden\n");
  for (const char* name : {"ib_query", "M", "hidden"}) EXPECT_TRUE(survey.mentions(name)) << name;
  for (const char* name : {"query", "marker"}) EXPECT_FALSE(survey.mentions(name)) << name;
}

TEST(Survey, TextThatIsCutShortIsAFault) {
  EXPECT_EQ(first_line(error_of(Exit::broken, [] { return Survey("int ib_query(void);\n"); })),
            "the compiler's output for the headers is cut short");
}

TEST(Survey, AMacrosNamedParametersAreCounted) {
  const Survey survey = survey_of(
      "#define A() 1\n#define B(x,y) f(x,y,0)\n#define C(x,...) x\n#define D(rest...) rest\n"
      "#define E (x)\n");
  EXPECT_EQ(arity(survey, "A"), "0");
  EXPECT_EQ(arity(survey, "B"), "2");
  EXPECT_EQ(arity(survey, "C"), "1+");
  EXPECT_EQ(arity(survey, "D"), "0+");
  EXPECT_EQ(arity(survey, "E"), "no");
}

TEST(Survey, AliasesAreFollowedButNotInCircles) {
  const Survey survey = survey_of("#define A B\n#define B(x) x\n#define P Q\n#define Q P\n");
  EXPECT_EQ(arity(survey, "A"), "1");
  EXPECT_EQ(arity(survey, "P"), "no");
}

TEST(Survey, AnUndefinedMacroIsUnknownUntilTheFinalListSettlesIt) {
  Survey survey = survey_of("#define A(x) x\n#undef A\n#define B(x) x\n#undef B\n");
  EXPECT_EQ(arity(survey, "A"), "unknown");
  survey.settle_macros("#define A(x) x\n");
  EXPECT_EQ(arity(survey, "A"), "1");
  EXPECT_EQ(arity(survey, "B"), "no");
}

TEST(Survey, FilesInAnRdmaFolderAreListed) {
  const Survey survey = survey_of("# 1 \"/k/rdma/ib_cm.h\" 1\n# 1 \"/k/linux/cgroup_rdma.h\" 1\n");
  EXPECT_EQ(survey.rdma_files(), std::set<std::string>{"/k/rdma/ib_cm.h"});
}

/// Each call as "name/arguments", with "?" for a gap. `@` stands for a macro's argument.
Strings calls(std::string_view expansion, bool without_arguments = false) {
  const std::string text = replace_all(expansion, "@", fmt::format("{}0_", kPlaceholder));
  Strings shown;
  for (const auto& call : calls_in(text, without_arguments)) {
    shown.push_back(fmt::format("{}/{}{}", call.callee, call.arguments, call.has_gap ? "?" : ""));
  }
  return shown;
}

TEST(MacroCalls, OnlyCallsThatAreHandedAnArgumentCount) {
  EXPECT_EQ(calls("f(g(@), h(1, 2), \",\")"), (Strings{"f/3", "g/1"}));
}

TEST(MacroCalls, WithoutArgumentsEveryCallCounts) {
  EXPECT_EQ(calls("f(g())", true), (Strings{"f/1", "g/0"}));
}

TEST(MacroCalls, AnEmptyArgumentIsAGap) {
  EXPECT_EQ(calls("f(@, )"), Strings{"f/2?"});
}

TEST(MacroCalls, KeywordsBuiltinsMembersAndDeclaratorsAreNoCalls) {
  EXPECT_EQ(calls("if (sizeof(@)) p->op(@); __builtin_expect(@, 0); int d(@); return f(@);"),
            Strings{"f/1"});
}

}  // namespace
}  // namespace kfeat
