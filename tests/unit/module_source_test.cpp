#include "drift/source/uses.hpp"
#include "helpers.hpp"

namespace kfeat {
namespace {

class ModuleSource : public InFolder {
 protected:
  Uses uses_in(std::string_view text) const {
    put("a.c", text);
    return Uses({folder()});
  }
};

TEST_F(ModuleSource, ATokenKnowsItsLineItsDirectiveAndItsMacro) {
  const SourceFile file(put("a.c", "a\n#define M \\\n b\n#if c\nd\n#endif\n"));
  Strings tokens;
  for (const auto& token : file.tokens)
    tokens.push_back(
        fmt::format("{}:{}:{}:{}", token.text, token.line, token.directive, token.macro));
  EXPECT_EQ(tokens, (Strings{"a:1::", "M:2:define:M", "b:3:define:M", "c:4:if:", "d:5::"}));
}

TEST_F(ModuleSource, OnlyAConditionalDirectiveStartsANewRegion) {
  const SourceFile file(put("a.c", "a\n#define M\nb\n#if c\nd\n#else\ne\n#endif\n"));
  EXPECT_EQ(file.region_of(1), file.region_of(3));
  EXPECT_NE(file.region_of(3), file.region_of(5));
  EXPECT_NE(file.region_of(5), file.region_of(7));
}

TEST_F(ModuleSource, ACallKnowsItsArgumentsUnlessTheyArePassedOn) {
  const Uses uses = uses_in("#define M(...) g(1, __VA_ARGS__)\nint x = f(h(1, 2),\n 3);\n");
  EXPECT_EQ(uses.names.at("f").at(0).arguments, 2);
  EXPECT_EQ(uses.names.at("f").at(0).last_line, 3U);
  EXPECT_EQ(uses.names.at("g").at(0).arguments, -1);
  EXPECT_EQ(uses.names.at("g").at(0).macro, "M");
}

TEST_F(ModuleSource, TagsMembersAndLocalsAreToldApartAndConditionsAreNoUses) {
  const Uses uses =
      uses_in("#if C\nint f(struct page *p) { return p->flags * jiffies; }\n#endif\n");
  EXPECT_TRUE(uses.names.contains("struct page"));
  EXPECT_TRUE(uses.names.at("flags").at(0).is_member);
  EXPECT_TRUE(uses.names.at("p").back().is_local);
  EXPECT_FALSE(uses.names.at("jiffies").at(0).is_local);
  EXPECT_FALSE(uses.names.contains("C"));
}

TEST_F(ModuleSource, ALocalHidesANameInItsOwnBlockOnlyAndAMacrosParameterIsNoUse) {
  const Uses uses = uses_in(
      "#define say(fmt) printk(fmt)\nint a(int page);\n"
      "int f(void) { { long page = 1; page++; } return page; }\nint g(void) { return page; }\n");
  std::vector<bool> hidden;
  for (const auto& use : uses.names.at("page")) hidden.push_back(use.is_local);
  EXPECT_EQ(hidden, (std::vector<bool>{true, true, true, false, false}));
  EXPECT_FALSE(uses.names.contains("fmt"));
}

}  // namespace
}  // namespace kfeat
