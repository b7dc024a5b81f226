#include "engine/probe/catalogue.hpp"
#include "export/packs.hpp"
#include "export/refusal.hpp"
#include "export/shell_text.hpp"
#include "helpers.hpp"

namespace kfeat {
namespace {

TEST(ShellText, EscapedTextIsOneLineOfPrintableAscii) {
  EXPECT_EQ(escaped("a\\n\n\t1\xff"), R"(a\\n\n\00111\0377)");
}

TEST(ShellText, OnlyTextThatIsNotPrintableAsciiGoesThroughPrintf) {
  EXPECT_EQ(text_word("$(a) \\"), R"x('$(a) \')x");
  EXPECT_EQ(text_word("a\nb"), R"x("$(printf %b 'a\nb')")x");
}

TEST(ShellText, EmptyValuesAreNotAssigned) {
  Assignments assignments;
  assignments.text("a", "");
  assignments.flag("b", false);
  assignments.list("c", {"x", "y"});
  assignments.code("d", "f;\ng;");
  EXPECT_EQ(assignments.words, (Strings{"c='x y'", R"(d='f;\ng;')"}));
}

class ExportedPack : public InFolder {
 protected:
  Probes load(std::string_view pack) const { return load_probes({put("pack/p.toml", pack)}); }
};

TEST_F(ExportedPack, TheRefusalNamesEveryProbeThatTheScriptCannotAskAndNoOther) {
  const Probes probes = load(
      "[FINE]\nconstant = 'a'\n[ALIAS]\nmodalias = 'pci:v000015B3d*'\n[SPACE]\ncode = ';'\n"
      "prelude = '#include <a b.h>'\n");
  const std::string message = error_of(Exit::bad_input, [&] { refuse_unexportable(probes); });
  EXPECT_EQ(first_line(message), "the exported script could not ask 2 probes exactly");
  EXPECT_TRUE(contains(message, "p.toml:3: ALIAS: a modalias needs libkmod")) << message;
  EXPECT_TRUE(contains(message, "SPACE: it includes <a b.h>, which is not one word")) << message;
}

TEST_F(ExportedPack, OnlyKeysThatDifferFromTheirDefaultsAreWritten) {
  const CarriedPacks carried(load("[A]\nconstant = 'a'\nnot = true\nprivate = false\n"));
  ASSERT_EQ(carried.packs.size(), 1U);
  EXPECT_EQ(carried.files.at(carried.packs[0]), "[A]\nnot = true\nconstant = \"a\"\n");
}

TEST_F(ExportedPack, AHeaderAboveThePackIsCarriedInsideAndTheProbeLoadsAgain) {
  put("up.h", "int up;\n");
  const Probes probes = load("[A]\ncode = 'up = 1;'\nprelude = '#include \"../up.h\"'\n");
  const CarriedPacks carried(probes);
  EXPECT_EQ(carried.packs, Strings{"0/in/kfeat-0.toml"});
  EXPECT_EQ(carried.files.at("0/up.h"), "int up;\n");
  EXPECT_NO_THROW(carried.check(probes, folder() / "scratch"));
}

}  // namespace
}  // namespace kfeat
