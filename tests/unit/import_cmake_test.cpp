#include "helpers.hpp"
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
