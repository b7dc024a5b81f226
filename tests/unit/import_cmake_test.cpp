#include "helpers.hpp"
#include "import/cmake/cmake_effects.hpp"
#include "import/cmake/cmake_variables.hpp"

namespace kfeat {
namespace {

TEST(CMakeCalls, CommentsQuotesAndBracketsHoldNoCommands) {
  const auto calls = written_calls("#[[ a()\nb() ]]\nSET(x \"c(\n\" # d()\n [=[ ) ]=])\ne()");
  ASSERT_EQ(calls.size(), 2U);
  EXPECT_EQ(calls.at(3).name, "set");
  EXPECT_EQ(calls.at(3).arguments, (Strings{"x", "c(\n", "[=[ ) ]=]"}));
  EXPECT_EQ(calls.at(6).name, "e");
}

TEST(CMakeCalls, ACommandKnowsItsConditionsAndItsFunction) {
  const auto calls =
      written_calls("function(F)\nif(a)\nelseif(b)\nc()\nendif()\nd()\nendfunction()\ne()");
  EXPECT_EQ(calls.at(4).conditions, (std::vector{2, 3}));
  EXPECT_TRUE(calls.at(6).conditions.empty());
  EXPECT_EQ(calls.at(6).function, "f");
  EXPECT_EQ(calls.at(8).function, "");
}

TEST(CMakeCalls, AnEarlyExitLendsItsConditionToWhatItMayPassOver) {
  const auto calls = written_calls(
      "function(f)\nif(a)\nreturn()\nendif()\nb()\nendfunction()\n"
      "foreach(i 1 2)\nc()\nif(d)\nbreak()\nendif()\nendforeach()\ne()");
  EXPECT_EQ(calls.at(5).conditions, std::vector{2});
  EXPECT_EQ(calls.at(8).conditions, std::vector{9});
  EXPECT_TRUE(calls.at(13).conditions.empty());
}

TEST(CMakeCalls, OnlyUnquotedArgumentsAreSplitOrDropped) {
  const WrittenCall call = written_calls("f(${a} \"${b}\" ${c} \"\")").at(1);
  EXPECT_EQ(real_arguments({"1;;x[2;3];4\\;5", "6;7", "", ""}, call),
            (Strings{"1", "x[2;3]", "4;5", "6;7", ""}));
  EXPECT_EQ(real_arguments({"1;2"}, call), std::nullopt);
}

TEST(CMakeEffects, AnErrorCountsIfAResultLeadsToIt) {
  const WrittenFiles files = {
      {"f", written_calls("function(die)\nmessage(FATAL_ERROR no)\nendfunction()\n"
                          "if(NOT HAVE_A)\nset(old 1)\nendif()\nif(old)\ndie()\nendif()\n"
                          "if(NOT KDIR)\ndie()\nendif()")}};
  EXPECT_EQ(errors_after_results({"HAVE_A"}, files, {}), (std::vector<WrittenLine>{{"f", 8}}));
}

TEST(CMakeEffects, DefinitionsForTheCompilerAreMacrosToo) {
  EXPECT_EQ(macros_written("target_compile_definitions", words("t PRIVATE A=1 -DB")), words("A B"));
}

// The variables after CMake has run every command of the text once.
UnsureVariables unsure_after(const std::string& text) {
  UnsureVariables unsure;
  for (const auto& [line, written] : written_calls(text)) {
    const TracedCall call{
        .name = written.name, .arguments = written.arguments, .written = &written};
    unsure.note({&call});
  }
  return unsure;
}

TEST(CMakeVariables, WhatComesFromTheMachineIsUnsureAndSoIsWhatIsMadeOfIt) {
  const auto unsure = unsure_after("find_path(a x.h)\nset(b ${a})\nset(c 1)");
  EXPECT_EQ(unsure.first_in({"${c}", "@b@ ${a}"}), "b");
  EXPECT_EQ(unsure.first_in({"${c} a"}), "");
}

TEST(CMakeVariables, AValueSetUnderAConditionIsUnsureUntilItIsReplaced) {
  const std::string text = "if(x)\nset(a 1)\nendif()\n";
  EXPECT_EQ(unsure_after(text).first_in({"${a}"}), "a");
  EXPECT_EQ(unsure_after(text + "set(a 2)").first_in({"${a}"}), "");
  EXPECT_EQ(unsure_after(text + "set(a 2 CACHE STRING d)").first_in({"${a}"}), "a");
  EXPECT_EQ(unsure_after(text + "function(f)\nset(a 2)\nendfunction()").first_in({"${a}"}), "a");
}

TEST(CMakeVariables, ASkippedCommandMakesItsVariableUnsureUnlessTheUserGaveIt) {
  UnsureVariables unsure;
  for (const char* name : {"a", "b"}) unsure.note_skipped({"set", {name, "1"}}, {{"a", "2"}});
  EXPECT_EQ(unsure.first_in({"${a} ${b}"}), "b");
}

}  // namespace
}  // namespace kfeat
