#include "engine/report/report.hpp"

#include <gtest/gtest.h>

namespace kfeat {
namespace {

std::string literal(const std::string& value) {
  return Result{.answer = Answer::yes, .value = value}.literal();
}

TEST(Literal, APlainYesIsOneAndAValueOfZeroIsZero) {
  EXPECT_EQ(literal(""), "1");
  EXPECT_EQ(literal("0"), "0");
}

TEST(Literal, OnlyAValueBeyondTheSignedRangeIsUnsigned) {
  EXPECT_EQ(literal("9223372036854775807"), "9223372036854775807");
  EXPECT_EQ(literal("9223372036854775808"), "9223372036854775808ULL");
}

TEST(Literal, TheLeastValueIsWrittenWithoutOverflow) {
  EXPECT_EQ(literal("-9223372036854775808"), "(-9223372036854775807LL - 1)");
}

}  // namespace
}  // namespace kfeat
