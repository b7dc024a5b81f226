#include "base/ctext/tokens.hpp"
#include "base/process/shell.hpp"
#include "base/support/hash.hpp"
#include "base/support/record.hpp"
#include "helpers.hpp"

namespace kfeat {
namespace {

using Views = std::vector<std::string_view>;

TEST(Text, SplitKeepsEmptyFieldsAndWordsDoesNot) {
  EXPECT_EQ(split(",a,,b,", ','), (Views{"", "a", "", "b", ""}));
  EXPECT_EQ(words(" a \t\n b "), (Strings{"a", "b"}));
}

TEST(Text, LinesEndWithLfOrCrlfOrTheText) {
  EXPECT_EQ(lines("a\r\n\nb\nc"), (Views{"a", "", "b", "c"}));
  EXPECT_EQ(lines("a\n"), Views{"a"});
}

TEST(Text, AReplacementIsNotSearchedAgain) {
  EXPECT_EQ(replace_all("a$b$", "$", "$$"), "a$$b$$");
  EXPECT_EQ(replace_all("ab", "", "x"), "ab");
}

TEST(Text, OnlyAWholeNumberThatFitsIsAnInteger) {
  EXPECT_EQ(parse_integer("-42"), -42);
  for (const char* text : {"", "4x", " 4", "0x10", "9223372036854775808"}) {
    EXPECT_EQ(parse_integer(text), std::nullopt) << text;
  }
}

TEST(Text, OnlyACloseNameIsSuggested) {
  EXPECT_EQ(did_you_mean("fucntion", {"header", "function"}), "; did you mean 'function'?");
  EXPECT_EQ(did_you_mean("banana", {"header", "function"}), "");
}

TEST(Shell, OnlyWordsThatNeedQuotesGetThem) {
  EXPECT_EQ(shell_join({"gcc", "-I/a/b", "a b", "", "it's"}), R"(gcc -I/a/b 'a b' '' 'it'\''s')");
}

TEST(Shell, SplittingUndoesJoining) {
  const Strings argv = {"cc", "-DX=\"a b\"", "$HOME", "`x`", "a;b", "it's", "\\", "", "a\nb"};
  EXPECT_EQ(shell_split(shell_join(argv)), std::vector<Strings>{argv});
}

TEST(Shell, OperatorsSeparateCommands) {
  EXPECT_EQ(shell_split(R"(a "b \"c" ; d&&e\ f;)"),
            (std::vector<Strings>{{"a", "b \"c"}, {"d"}, {"e f"}}));
}

TEST(Shell, AnOpenQuoteOrAnExpansionCannotBeSplit) {
  for (const char* line : {"a 'b", "a \"b", "a $b", "a \"$b\"", "a `b`"}) {
    EXPECT_EQ(shell_split(line), std::nullopt) << line;
  }
}

TEST(Record, AnyBytesAndNestedRecordsComeBack) {
  const Strings fields = {"", "3:a", std::string("\0\xff", 2), to_record(Strings{"x", "y"})};
  EXPECT_EQ(from_record<Strings>(to_record(fields)), fields);
}

TEST(Record, ATruncatedFieldIsDroppedAndTheListPadded) {
  EXPECT_EQ(from_record<Strings>("1:31:a9:bc"), (Strings{"a", ""}));
}

TEST(Digest, TheBoundariesBetweenPartsCount) {
  EXPECT_EQ(digest_of<Strings>({"ab", "c"}), digest_of<Strings>({"ab", "c"}));
  EXPECT_NE(digest_of<Strings>({"ab", "c"}), digest_of<Strings>({"a", "bc"}));
}

TEST(CTokens, CommentsGoAndLiteralsStayWhole) {
  EXPECT_EQ(c_tokens("p->x /* ( */ \"a\\\")\" // b \\\n c\n'}' a##b ..."),
            (Tokens{"p", "->", "x", "\"a\\\")\"", "'}'", "a", "##", "b", "..."}));
}

TEST(CTokens, ABracketIsClosedPastNestedOnes) {
  EXPECT_EQ(closing_bracket(c_tokens("f(a[1], (b)) c"), 1), 10U);
  EXPECT_EQ(closing_bracket(c_tokens("f(a"), 1), 3U);
}

TEST(CTokens, BracketsBalanceOnlyWithTheirOwnKind) {
  EXPECT_TRUE(is_balanced(c_tokens("{ f(a[0], \")\"); }")));
  for (const char* text : {"(]", "(", ")(", "([)]"}) {
    EXPECT_FALSE(is_balanced(c_tokens(text))) << text;
  }
}

}  // namespace
}  // namespace kfeat
