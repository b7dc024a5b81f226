#include "base/ctext/header_index.hpp"
#include "drift/change.hpp"
#include "helpers.hpp"

namespace kfeat {
namespace {

TEST(HeaderIndex, TellsFunctionsFromVariablesAndTypes) {
  const HeaderIndex unit(
      "int __attribute__((cold)) call(int count), plain;\n"
      "void (*hook)(int count);\n"
      "typedef int (*handler_t)(void);\n"
      "static inline int (wrapped)(void) { int local; return 0; }\n"
      "enum { FIRST = (1, 2), SECOND };\n");
  for (const auto& [name, kind] : {std::pair("call", Entity::function),
                                   {"plain", Entity::variable},
                                   {"hook", Entity::variable},
                                   {"handler_t", Entity::type_name},
                                   {"wrapped", Entity::function},
                                   {"SECOND", Entity::enumerator}}) {
    ASSERT_NE(unit.find(name), nullptr) << name;
    EXPECT_EQ(unit.find(name)->kind, kind) << name;
  }
  for (const char* name : {"count", "local", "cold"}) EXPECT_EQ(unit.find(name), nullptr) << name;
}

TEST(HeaderIndex, FollowsLineMarkersAndUndef) {
  const HeaderIndex unit(
      "# 1 \"main.c\"\n# 7 \"a.h\" 1\n#define KEPT 1\n#define GONE 1\n#undef GONE\nint a;\n");
  const Position position = unit.find("a")->position;
  EXPECT_EQ(unit.files[position.file].path, "a.h");
  EXPECT_EQ(position.line, 10U);
  EXPECT_NE(unit.find_macro("KEPT"), nullptr);
  EXPECT_EQ(unit.find_macro("GONE"), nullptr);
}

TEST(HeaderIndex, MembersIncludeThoseOfAnonymousParts) {
  const HeaderIndex unit(
      "struct opaque;\n"
      "struct s { int a : 1, b[2]; union { int c; }; struct { int d; } e; int (*f)(int g); };\n"
      "typedef struct s s_t;\n");
  Strings names;
  for (const auto& member : unit.members(*unit.find("s_t"))) names.emplace_back(member.name);
  EXPECT_EQ(names, (Strings{"a", "b", "c", "e", "f"}));
  EXPECT_EQ(unit.find("struct opaque"), nullptr);
}

TEST(MarkChanges, MarksTheParameterThatTheOtherLacks) {
  const Marked marked = mark_changes("int f(int a,\n\tchar *b);", "extern int f(int renamed);");
  EXPECT_EQ(marked.text, "int f(int a, char *b);");
  EXPECT_EQ(marked.marks, "             ^^^^^^^");
}

TEST(MarkChanges, AMacrosParametersDifferOnlyInNumber) {
  EXPECT_EQ(mark_changes("#define f(a, b) a", "#define f(x, y) y").changed, Strings());
  EXPECT_EQ(mark_changes("#define f(owner, _name) 0", "int f(char *name);").changed,
            Strings{"owner"});
}

}  // namespace
}  // namespace kfeat
