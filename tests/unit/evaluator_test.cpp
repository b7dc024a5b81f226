#include "engine/evaluate/evaluator.hpp"

#include "engine/evaluate/snippets.hpp"
#include "engine/probe/pack_file.hpp"
#include "fake_runner.hpp"

namespace kfeat {
namespace {

/// Knows the results that it is given. Any other query has the default result, which for a compile
/// means that it passes.
class GivenResults : public QueryScheduler {
 public:
  template <typename Kind>
  void give(const Kind& query, const typename Kind::Result& result) {
    results_[key_of(query)] = result;
  }
  void start_round() override {}
  size_t progress() const override { return 0; }

 private:
  const QueryResult* request(Query query) override {
    const auto by_default = []<typename Kind>(const Kind& /*held*/) {
      return QueryResult(typename Kind::Result());
    };
    return &results_.try_emplace(key_of(query), std::visit(by_default, query)).first->second;
  }

  std::map<std::string, QueryResult> results_;
};

class Evaluating : public WithFakeCompiler {
 protected:
  static Probe probe(const std::string& keys, const std::string& top = "") {
    return parse_pack_file("space = 'user'\n" + top + "\nP = { " + keys + " }", "pack.toml", "")
        .at(0);
  }

  GivenResults given;
  ProbeEvaluator evaluator{nullptr, given, compiler};
  const CompileError error{"probe.c:1:1: error: wrong"};
};

TEST_F(Evaluating, AFailedCheckIsANoWithTheCompilersWords) {
  given.give(check_query(probe("type = 'struct s'")), {error});
  const Result result = evaluator.answer(probe("type = 'struct s'"));
  EXPECT_EQ(result.answer, Answer::no);
  EXPECT_EQ(result.reason, "struct s is not a complete type");
  EXPECT_EQ(result.diagnostic, error.message);
}

TEST_F(Evaluating, NoNoIsBelievedIfTheIncludesAloneFail) {
  given.give(CheckQuery{}, {CompileError{"a.h:1:1: error: damaged", true}});
  given.give(check_query(probe("type = 'struct s'")), {error});
  given.give(program_query(probe("code = 'f();'")), {error});
  for (const std::string& message :
       {error_of(Exit::broken, [&] { evaluator.answer(probe("type = 'struct s'")); }),
        error_of(Exit::broken, [&] { evaluator.answer(probe("function = 'f'")); }),
        error_of(Exit::broken, [&] { evaluator.answer(probe("code = 'f();'")); })}) {
    EXPECT_TRUE(contains(message, "its headers do not compile: a.h:1:1")) << message;
  }
}

TEST_F(Evaluating, AnAbsentHeaderIsANoForOneProbeAndAFaultForAWholeFile) {
  EXPECT_EQ(
      evaluator.answer_from_includes(probe("function = 'f', includes = 'a.h'")).value().reason,
      "there is no <a.h>");
  const auto ask = [&] {
    evaluator.answer_from_includes(probe("function = 'f'", "includes = 'a.h'"));
  };
  EXPECT_TRUE(contains(error_of(Exit::broken, ask), "which its file includes for every probe"));
}

TEST_F(Evaluating, AVariadicFunctionTakesItsNamedArgumentsOrMore) {
  given.give(parameters_query({}, "f"), {.arity = {2, true}});
  EXPECT_EQ(evaluator.answer(probe("arity = 'f'")).value, "2");
  EXPECT_EQ(evaluator.answer(probe("function = 'f', args = 3")).answer, Answer::yes);
  EXPECT_EQ(evaluator.answer(probe("function = 'f', args = 1")).reason,
            "f() takes at least 2 arguments");
}

TEST_F(Evaluating, AMacroTakesOnlyWhatTheFunctionBehindItTakes) {
  given.give(MacroQuery{{}, "m"}, {.arity = Arity{0, true}});
  given.give(ExpansionQuery{{}, "m", 1}, {.text = "f(kfeat_argument_0_)"});
  given.give(ExpansionQuery{{}, "m", 2}, {.text = "f(kfeat_argument_0_, kfeat_argument_1_)"});
  given.give(parameters_query({}, "f"), {.arity = {1}});
  EXPECT_EQ(evaluator.answer(probe("function = 'm', args = 1")).answer, Answer::yes);
  EXPECT_EQ(evaluator.answer(probe("function = 'm', args = 2")).reason,
            "with 2 arguments, the macro m() passes on 2, but f() takes 1 argument");
}

TEST_F(Evaluating, ACompilerThatGivesNoValueFailsTheCanaries) {
  EXPECT_TRUE(contains(error_of(Exit::broken, [&] { evaluator.check_canaries(); }),
                       "rejects correct code"));
}

}  // namespace
}  // namespace kfeat
