#include "base/ctext/includes.hpp"
#include "base/ctext/preprocessed.hpp"
#include "helpers.hpp"

namespace kfeat {
namespace {

/// Each reference as it is written, with "?" for a computed name and "has" for a test.
std::string references(std::string_view text) {
  using Form = HeaderReference::Form;
  Strings shown;
  for (const auto& found : header_references(text)) {
    const std::string name = found.form == Form::computed ? "?"
                             : found.form == Form::angled ? "<" + found.name + ">"
                                                          : found.name;
    shown.push_back(found.use == HeaderReference::Use::has_include ? "has " + name : name);
  }
  return join(shown, ", ");
}

TEST(Includes, DirectivesAndTestsGiveTheirNames) {
  EXPECT_EQ(
      references("#include <plain.h>\n # include \"a.h\"\n#include_next /* c */ \"b.h\"\n"
                 "/* __has_include argument */\n#ifdef __has_include\n#if defined(__has_include)\n"
                 "#define __has_include(x) 0\n#if __has_include ( <c/d.h> ) || "
                 "__has_include_next(\"e.h\")\n"),
      "<plain.h>, a.h, b.h, has <c/d.h>, has e.h");
}

TEST(Includes, NamesThatMacrosSupplyAreNoticed) {
  EXPECT_EQ(references("#include gcc_header(__GNUC__)\n"), "?");
  EXPECT_EQ(references("#define HAS(x) __has_include(x)\n"), "has ?");
  EXPECT_EQ(references("#define HAS __has_include\n"), "has ?");
}

TEST(Includes, CommentsAndStringsHoldNone) {
  EXPECT_EQ(references("/*\n#include <a.h>\n*/ char *s = \"#include <b.h>\"; // include"), "");
}

TEST(Includes, OnlyThoseAtTheTopAreTakenAndTheLinesKeepTheirNumbers) {
  std::string text = "/* c */\n#include <a.h>\n#include <./b.h>\n#define X\n#include <c.h>\n";
  EXPECT_EQ(take_leading_includes(text), (Strings{"a.h", "b.h"}));
  EXPECT_EQ(text, "/* c */\n\n\n#define X\n#include <c.h>\n");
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
