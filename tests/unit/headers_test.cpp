#include "engine/lookups.hpp"
#include "engine/pragmas.hpp"
#include "helpers.hpp"

namespace kfeat {
namespace {

TEST(Lookups, QuotedIncludesAndTestsGiveTheirNames) {
  const Lookups found = hidden_lookups(
      "#include <plain.h>\n # include \"a.h\"\n#include_next /* c */ \"b.h\"\n"
      "/* __has_include argument */\n#ifdef __has_include\n#if defined(__has_include)\n"
      "#define __has_include(x) 0\n#if __has_include ( <c/d.h> ) || __has_include_next(\"e.h\")\n");
  EXPECT_EQ(found.names, (Strings{"a.h", "b.h", "c/d.h", "e.h"}));
  EXPECT_FALSE(found.computed_include);
  EXPECT_FALSE(found.computed_test);
}

TEST(Lookups, NamesThatMacrosSupplyAreNoticed) {
  EXPECT_TRUE(hidden_lookups("#include gcc_header(__GNUC__)\n").computed_include);
  EXPECT_TRUE(hidden_lookups("#define HAS(x) __has_include(x)\n").computed_test);
  EXPECT_TRUE(hidden_lookups("#define HAS __has_include\n").computed_test);
}

TEST(Pragmas, ThoseThatAreUndoneOrPassAreNotInForce) {
  for (const char* text :
       {"#pragma pack(push, 1)\n#pragma pack(2)\n#pragma pack(pop)",
        "#pragma pack(1)\n#pragma pack()",
        "#pragma GCC diagnostic push\n#pragma clang diagnostic error\n#pragma GCC diagnostic pop",
        "#pragma GCC push_options\n#pragma GCC target(\"avx\")\n#pragma GCC pop_options",
        "#pragma once\n#pragma GCC unroll 4\n#pragma message(\"x\")"}) {
    EXPECT_FALSE(leaves_pragma_in_force(text)) << text;
  }
}

TEST(Pragmas, AnyOtherIs) {
  for (const char* text :
       {"#pragma pack(1)", "#pragma pack(push, 1)", "#pragma GCC target(\"avx\")",
        "#pragma GCC visibility push(hidden)", "#pragma GCC diagnostic pop", "#pragma unheard_of",
        "#pragma pack(1)\n#pragma pack(push)\n#pragma pack()\n#pragma pack(pop)"}) {
    EXPECT_TRUE(leaves_pragma_in_force(text)) << text;
  }
}

}  // namespace
}  // namespace kfeat
