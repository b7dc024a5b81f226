#include "target/compile/diagnostics.hpp"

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

}  // namespace
}  // namespace kfeat
