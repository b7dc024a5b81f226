#include "engine/diagnostics.hpp"

#include "engine/verdicts.hpp"
#include "helpers.hpp"

namespace kfeat {
namespace {

/// The file of each error in output that shows no fault.
Strings error_files(std::string_view output) {
  const Diagnostics found = parse_diagnostics(output);
  EXPECT_EQ(found.fault, "");
  Strings files;
  for (const auto& error : found.errors) files.push_back(error.file);
  return files;
}

TEST(Diagnostics, ContextNotesAndQuotedSourceAreNoErrors) {
  EXPECT_EQ(error_files("In file included from a.c:1:\n"
                        "b.h: In function 'f':\n"
                        "b.h:2:3: error: 'x' undeclared (first use in this function)\n"
                        "    2 |   x(\"c.c:1:1: error: Killed\");\n"
                        "b.h:2:3: note: each undeclared identifier is reported only once\n"
                        "make[1]: *** [scripts/Makefile.build:250: a.o] Error 1\n"),
            Strings{"b.h"});
}

TEST(Diagnostics, OnlyGccWarningsThatMeanAWrongCallCount) {
  EXPECT_EQ(error_files("a.c:1:1: warning: unused variable 'x' [-Wunused-variable]\n"
                        "b.c:1:1: warning: return discards 'const' [-Wdiscarded-qualifiers]\n"
                        "c.c:1:1: warning: cast discards 'const' qualifier [-Wcast-qual]\n"
                        "d.c:1:1: warning: makes pointer from integer [-Wint-conversion]\n"),
            (Strings{"b.c", "d.c"}));
}

TEST(Diagnostics, OldGccsUntaggedWarningsAreKnownByTheirText) {
  EXPECT_EQ(error_files("a.c:1:1: warning: passing argument 1 of 'f' from incompatible pointer "
                        "type [enabled by default]\n"
                        "b.c:1: warning: assignment makes pointer from integer without a cast\n"
                        "c.c:1:1: warning: \"X\" redefined [enabled by default]\n"),
            (Strings{"a.c", "b.c"}));
}

TEST(Diagnostics, ClangsWarningsAndErrorsAreRead) {
  EXPECT_EQ(error_files("a.c:1:1: warning: passing 'const int *' discards qualifiers "
                        "[-Wincompatible-pointer-types-discards-qualifiers]\n"
                        "b.c:1:1: error: no member named 'x' in 'struct s'\n"
                        "1 warning and 1 error generated.\n"),
            (Strings{"a.c", "b.c"}));
}

TEST(Diagnostics, AnAssemblersErrorIsTheSourcesFault) {
  EXPECT_EQ(error_files("a.c: Assembler messages:\n"
                        "a.c:3: Warning: ignoring changed section attributes\n"
                        "a.c:4: Error: no such instruction: `bogus'\n"),
            Strings{"a.c"});
}

TEST(Diagnostics, MissingAndOpenedHeadersAreListed) {
  const Diagnostics found = parse_diagnostics(
      ". /k/a.h\n.. /k/b.h\n"
      "a.c:1:10: fatal error: rdma/x.h: No such file or directory\n"
      "a.c:1:10: fatal error: 'rdma/y.h' file not found\n");
  EXPECT_EQ(found.opened, (decltype(found.opened){{"/k/a.h", ""}, {"/k/b.h", "/k/a.h"}}));
  EXPECT_EQ(found.missing, (Strings{"rdma/x.h", "rdma/y.h"}));
  EXPECT_EQ(found.fault, "");
}

TEST(Diagnostics, AFaultOfTheToolchainIsNeverAnErrorInTheSource) {
  for (const char* line : {
           "gcc: error: unrecognized command-line option '-fx'",
           "gcc: fatal error: Killed signal terminated program cc1",
           "a.c:1:1: internal compiler error: Segmentation fault",
           "a.c:9:1: fatal error: error writing to a.s: No space left on device",
           "cc1: out of memory allocating 65536 bytes",
           "error: unknown argument: '-fx'",
           "make[1]: *** [scripts/Makefile.build:250: a.o] Error 127",
       }) {
    const Diagnostics found = parse_diagnostics(line);
    EXPECT_EQ(found.fault, line);
    EXPECT_TRUE(found.errors.empty()) << line;
  }
}

TEST(Diagnostics, ColoursAndLinksAreStripped) {
  const Diagnostics found = parse_diagnostics(
      "\033[01m\033[Ka.c:1:2:\033[m\033[K \033[01;35m\033[Kwarning: \033[m\033[Kbad "
      "[\033]8;;file:///manual\a-Wint-conversion\033]8;;\a]\n");
  ASSERT_EQ(found.errors.size(), 1U);
  EXPECT_EQ(found.errors[0].line, "a.c:1:2: warning: bad [-Wint-conversion]");
}

TEST(Depfile, ContinuationsAndMakesEscapesAreUndone) {
  EXPECT_EQ(parse_depfile("p.o: p.c \\\n /a\\ b/c.h d\\#.h\\\n e$$.h\n"),
            (Strings{"p.c", "/a b/c.h", "d#.h", "e$.h"}));
}

std::vector<Verdict> judge(size_t queries, std::string_view output) {
  return judge_batch(std::vector<Query>(queries, {.text = "f();"}),
                     {.diagnostics = parse_diagnostics(output)});
}

/// For each query: "yes", "no", "again", or the size of the file that it is next asked in.
Strings outcomes(size_t queries, std::string_view output) {
  Strings shown;
  for (const auto& verdict : judge(queries, output)) {
    if (verdict.fact) {
      shown.emplace_back(verdict.fact->holds ? "yes" : "no");
    } else {
      shown.push_back(verdict.limit == 0 ? "again" : std::to_string(verdict.limit));
    }
  }
  return shown;
}

TEST(Batch, AnErrorProvesItsOwnersNoAndNobodysYes) {
  EXPECT_EQ(outcomes(3, "kfeat-probe-1.c:2:1: error: x\n"), (Strings{"again", "no", "again"}));
}

TEST(Batch, AnErrorWithNoOwnerHalvesTheFileAndProvesNothing) {
  const std::string owned = "kfeat-probe-0.c:2:1: error: x\n";
  for (const std::string& output :
       {"/k/a.h:1:1: error: y\n" + owned, owned + "kfeat-frame.c:1:1: error: y\n",
        owned + "kfeat-probe-9.c:1:1: error: y\n"}) {
    EXPECT_EQ(outcomes(3, output), (Strings{"2", "2", "2"}));
  }
}

TEST(Batch, AnErrorInAMacrosDefinitionBelongsToTheCheckThatGccNames) {
  EXPECT_EQ(outcomes(3,
                     "/k/a.h: In function 'kfeat_check_1':\n/k/a.h:1:1: error: x\n"
                     "/k/a.h: At top level:\n/k/a.h:1:1: error: y\n"),
            (Strings{"again", "no", "again"}));
}

TEST(Batch, AnErrorAtFileScopeHasItsOwnerAskedAlone) {
  EXPECT_EQ(outcomes(2, "kfeat-harvest-1.c:1:1: error: x\n"), (Strings{"again", "1"}));
}

TEST(Batch, AWarningInTheTargetsHeadersDecidesNothing) {
  EXPECT_EQ(outcomes(2,
                     "/k/a.h:1:1: warning: x [-Wint-conversion]\n"
                     "kfeat-probe-1.c:1:1: warning: x [-Wint-conversion]\n"),
            (Strings{"again", "no"}));
}

TEST(Batch, ANoCarriesItsFirstErrorUnderANeutralName) {
  const auto verdicts = judge(2, "kfeat-probe-1.c:2:1: error: x\nkfeat-probe-1.c:3:1: error: y\n");
  EXPECT_EQ(verdicts.at(1).fact.value().diagnostic, "probe.c:2:1: error: x");
  EXPECT_FALSE(verdicts.at(1).fact.value().in_header);
}

TEST(Batch, ALoneQueryIsToldThatItsErrorLiesInAHeader) {
  EXPECT_TRUE(judge(1, "/k/a.h:1:1: error: x\n").at(0).fact.value().in_header);
}

}  // namespace
}  // namespace kfeat
