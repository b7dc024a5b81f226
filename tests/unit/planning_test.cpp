#include "base/ctext/header_index.hpp"
#include "base/ctext/independence.hpp"
#include "helpers.hpp"
#include "target/compile/precompiler.hpp"

namespace kfeat {
namespace {

using Prefixes = std::vector<Strings>;

TEST(HeaderPlan, ListsThatBeginAlikeShareTheirCommonStart) {
  EXPECT_EQ(plan_headers({{{"m", "a"}, 2}, {{"m", "b"}, 2}, {{"m", "b", "c"}, 1}}, {}, 9),
            Prefixes{{"m"}});
  EXPECT_EQ(plan_headers({{{"m", "a"}, 2}, {{"m", "b"}, 2}, {{"n"}, 4}}, {}, 9), Prefixes());
}

TEST(HeaderPlan, ALongerHeaderMustSaveMoreWhereThereIsAShorterOne) {
  EXPECT_EQ(plan_headers({{{"m", "a"}, 6}}, {}, 9), (Prefixes{{"m", "a"}}));
  EXPECT_EQ(plan_headers({{{"m", "a"}, 6}}, {{"m"}}, 9), Prefixes());
  EXPECT_EQ(plan_headers({{{"m", "a"}, 20}, {{"m", "b"}, 6}}, {}, 9),
            (Prefixes{{"m"}, {"m", "a"}}));
}

TEST(HeaderPlan, WithLittleRoomTheMostUsefulAreBuilt) {
  EXPECT_EQ(plan_headers({{{"m", "a"}, 20}, {{"m", "b"}, 30}, {{"m", "c"}, 6}}, {}, 2),
            (Prefixes{{"m"}, {"m", "b"}}));
}

TEST(FileScope, OwnNamesAreRenamedButMembersAreNot) {
  const FileScope scope =
      file_scope_of(
          "struct s { int a; };\nstatic u32 get(struct s *p) { return p->get; }\n"
          "static const struct ops ops __attribute__((unused)) = { .get = get };")
          .value();
  EXPECT_EQ(scope.with_prefix("x_"),
            "struct x_s { int a; };\nstatic u32 x_get(struct x_s *p) { return p->get; }\n"
            "static const struct ops x_ops __attribute__((unused)) = { .get = x_get };");
  EXPECT_EQ(scope.old_tags, std::set<std::string>{"struct ops"});
  EXPECT_EQ(scope.plain_words, (std::set<std::string>{"a", "u32"}));
}

TEST(FileScope, WhatCouldReachFurtherThanItsTokensShowHasNone) {
  for (const char* text :
       {"#define X\n", "enum { A };", "struct s;", "static DEFINE_MUTEX(m);", "module_init(f);",
        "int a, b;", "int f(void) { asm(\"x:\"); }", "int f(void) { int g(void); }",
        "int f(void) {", "int f(void) <% %>", "int a; /*", "int (*p)(void);", "long main(void);",
        "extern int a;", "int f(void) __attribute__((alias(\"g\")));"}) {
    EXPECT_FALSE(file_scope_of(text)) << text;
  }
}

TEST(ModuleLines, ThoseAtTheTopAreTakenAndTheOtherLinesKeepTheirNumbers) {
  std::string text = "\nMODULE_LICENSE(\"GPL\");\nMODULE_AUTHOR(\"A\");\n#include <a.h>\n";
  EXPECT_EQ(take_leading_module_lines(text), "MODULE_LICENSE(\"GPL\");\nMODULE_AUTHOR(\"A\");\n");
  EXPECT_EQ(text, "\n\n\n#include <a.h>\n");
}

TEST(ModuleLines, OneThatIsNotAloneOnItsLineOrComesAgainStays) {
  for (std::string text :
       {"MODULE_LICENSE(\"GPL\"); #include <a.h>", "MODULE_LICENSE(\n\"GPL\");",
        "MODULE_VERSION(\"1\");\nMODULE_VERSION(\"2\");", "MODULE_LICENSE(GPL);"}) {
    EXPECT_EQ(take_leading_module_lines(text), "") << text;
  }
}

TEST(IndexExtension, EachReplacesTheOneBefore) {
  HeaderIndex index("#define KEPT 1\n#define GONE 1\nint base;\n");
  index.set_extension("#undef GONE\n#define KEPT 2\n#define NEW 1\nint first;\n");
  EXPECT_EQ(index.find_macro("GONE"), nullptr);
  EXPECT_EQ(index.find_macro("KEPT")->definition, " 2");
  index.set_extension("int second;\n");
  EXPECT_EQ(index.find("first"), nullptr);
  EXPECT_EQ(index.find_macro("NEW"), nullptr);
  EXPECT_EQ(index.find_macro("KEPT")->definition, " 1");
  for (const char* name : {"base", "second"}) EXPECT_NE(index.find(name), nullptr) << name;
  EXPECT_NE(index.find_macro("GONE"), nullptr);
}

}  // namespace
}  // namespace kfeat
