#include "engine/query/reference_scheduler.hpp"
#include "engine/query/sharing_scheduler.hpp"
#include "fake_runner.hpp"

namespace kfeat {
namespace {

class Scheduling : public WithFakeCompiler {
 protected:
  /// Asks whether each of the statements compiles, and gives "y" or "n" for each.
  std::string ask(QueryScheduler& scheduler, const Strings& statements) {
    std::string answers;
    const auto step = [&] {
      for (const auto& text : statements) scheduler.want(CheckQuery{{"a.h"}, text});
      answers.clear();
      for (const auto& text : statements)
        answers += scheduler.need(CheckQuery{{"a.h"}, text}).error ? 'n' : 'y';
    };
    settle({&scheduler}, *runner, step);
    return answers;
  }

  SharingScheduler fast{compiler};
  ReferenceScheduler reference{compiler};
};

TEST_F(Scheduling, ChecksThatPassShareOneCompile) {
  EXPECT_EQ(ask(fast, {"a;", "b;", "c;"}), "yyy");
  EXPECT_EQ(runner->compiles.size(), 1U);
}

TEST_F(Scheduling, ACheckPassesOnlyInAFileWithoutErrors) {
  EXPECT_EQ(ask(fast, {"a;", "BAD;", "c;"}), "yny");
  ASSERT_EQ(runner->compiles.size(), 2U);
  EXPECT_FALSE(contains(runner->compiles[1].source, "BAD"));
}

TEST_F(Scheduling, TheReferenceCompilesEachCheckAlone) {
  EXPECT_EQ(ask(reference, {"a;", "BAD;", "c;"}), "yny");
  EXPECT_EQ(runner->compiles.size(), 3U);
}

TEST_F(Scheduling, AKnownResultIsNotCompiledAgain) {
  ask(fast, {"a;", "a;"});
  ask(fast, {"a;"});
  EXPECT_EQ(runner->compiles.size(), 1U);
}

TEST_F(Scheduling, AnErrorWithoutAnOwnerIsNarrowedDownToItsCheck) {
  runner->reply = [this](const FakeCompile& job) {
    if (!contains(job.source, "hidden;")) return compile(job);
    return Finished{.code = 1,
                    .err =
                        "f.c:1:9: note: '#pragma message: kfeat: snippet'\n"
                        "/k/a.h:1:1: error: somebody's\n"
                        "f.c:9:9: note: '#pragma message: kfeat: end'\n"};
  };
  EXPECT_EQ(ask(fast, {"a;", "b;", "c;", "hidden;", "e;", "f;", "g;", "h;"}), "yyynyyyy");
  EXPECT_EQ(runner->compiles.size(), 7U);
}

TEST_F(Scheduling, ANameThatTheHeadersLackNeedsNoCompile) {
  headers = "int present(void);\n";
  std::string message;
  settle({&fast}, *runner,
         [&] { message = fast.need(parameters_query({"a.h"}, "absent")).error.value().message; });
  EXPECT_EQ(message, "absent occurs nowhere in these headers");
  ASSERT_EQ(runner->compiles.size(), 1U);
  EXPECT_TRUE(runner->compiles[0].preprocesses());
}

TEST_F(Scheduling, AKilledCompilerIsAFaultInBothEngines) {
  runner->reply = [](const FakeCompile& /*job*/) {
    return Finished{Ending::killed, -1, "was killed"};
  };
  for (QueryScheduler* scheduler : std::vector<QueryScheduler*>{&fast, &reference})
    EXPECT_TRUE(contains(error_of(Exit::broken, [&] { ask(*scheduler, {"a;"}); }), "was killed"));
}

TEST_F(Scheduling, PreprocessedHeadersThatAreCutShortAreAFault) {
  runner->reply = [](const FakeCompile& job) {
    write_file(job.output, "int first(void);\n");
    return Finished{.code = 0};
  };
  for (QueryScheduler* scheduler : std::vector<QueryScheduler*>{&fast, &reference}) {
    const auto step = [&] { scheduler->need(MacroQuery{{"a.h"}, "last"}); };
    EXPECT_TRUE(
        contains(error_of(Exit::broken, [&] { settle({scheduler}, *runner, step); }), "cut short"));
  }
}

TEST_F(Scheduling, ARoundWithoutProgressIsAnErrorAndNotALoop) {
  const auto wait_for_nothing = [&] {
    settle({&fast, &reference}, *runner, [] { throw Pending(); });
  };
  EXPECT_TRUE(contains(error_of(Exit::broken, wait_for_nothing), "no progress"));
}

}  // namespace
}  // namespace kfeat
