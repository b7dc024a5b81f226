#include "base/ctext/header_summary.hpp"
#include "base/ctext/macro_calls.hpp"
#include "engine/query/results.hpp"
#include "helpers.hpp"

namespace kfeat {
namespace {

/// The number of named parameters, with "+" if more may follow; or "no" or "unknown".
std::string arity(const HeaderSummary& summary, std::string_view name) {
  if (!summary.knows_macro(name)) return "unknown";
  const auto found = summary.macros().arity(name);
  return found ? fmt::format("{}{}", found->parameters, found->variadic ? "+" : "") : "no";
}

TEST(MacroTable, AnyWhiteSpaceEndsAName) {
  const MacroTable table("#define A\v 1\n#define B\f 2ULL\n");
  EXPECT_EQ(table.definition("A"), "1");
  EXPECT_EQ(table.changes("B"), 1U);
}

TEST(HeaderSummary, OnlyWholeNamesInTheTextOrAMacroAreMentioned) {
  const HeaderSummary summary("# 1 \"/k/marker.h\"\nint ib_query(void);\n#define M hidden\n");
  for (const char* name : {"ib_query", "M", "hidden"}) EXPECT_TRUE(summary.mentions(name)) << name;
  for (const char* name : {"query", "marker"}) EXPECT_FALSE(summary.mentions(name)) << name;
}

TEST(HeaderSummary, AMacrosNamedParametersAreCounted) {
  const HeaderSummary summary(
      "#define A() 1\n#define B(x,y) f(x,y,0)\n#define C(x,...) x\n#define D(rest...) rest\n"
      "#define E (x)\n");
  EXPECT_EQ(arity(summary, "A"), "0");
  EXPECT_EQ(arity(summary, "B"), "2");
  EXPECT_EQ(arity(summary, "C"), "1+");
  EXPECT_EQ(arity(summary, "D"), "0+");
  EXPECT_EQ(arity(summary, "E"), "no");
}

TEST(HeaderSummary, AliasesAreFollowedButNotInCircles) {
  const HeaderSummary summary("#define A B\n#define B(x) x\n#define P Q\n#define Q P\n");
  EXPECT_EQ(arity(summary, "A"), "1");
  EXPECT_EQ(arity(summary, "P"), "no");
}

TEST(HeaderSummary, AnUndefinedMacroIsUnknownUntilTheFinalListSettlesIt) {
  HeaderSummary summary("#define A(x) x\n#undef A\n#define B(x) x\n#undef B\n");
  EXPECT_EQ(arity(summary, "A"), "unknown");
  summary.set_final_macros(MacroTable("#define A(x) x\n"));
  EXPECT_EQ(arity(summary, "A"), "1");
  EXPECT_EQ(arity(summary, "B"), "no");
}

TEST(HeaderSummary, FilesInAnRdmaFolderAreListed) {
  EXPECT_EQ(rdma_files_in("# 1 \"/k/rdma/ib_cm.h\" 1\n# 1 \"/k/linux/cgroup_rdma.h\" 1\n"),
            Strings{"/k/rdma/ib_cm.h"});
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
