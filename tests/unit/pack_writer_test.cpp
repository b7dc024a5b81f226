#include "engine/probe/pack_writer.hpp"

#include "engine/probe/pack_file.hpp"
#include "helpers.hpp"

namespace kfeat {
namespace {

Probe written_and_read(const Probe& probe) {
  return parse_pack_file(table_text(probe), "pack.toml", "").at(0);
}

TEST(PackWriter, EveryKindAndKeyIsReadBackAsItWas) {
  const Probes probes = parse_pack_file(R"toml(
A = { header = "linux/a.h", werror = "kernel", header-errors = "no" }
B = { function = "f", includes = ["linux/a.h"], doc = "words", fallback = "#define f() 0" }
C = { function = "f", args = 0, requires = ["A", "!B"], required = true }
D = { function = "f", signature = "int (void)", not = true }
E = { arity = "f" }
F = { type = "struct s", private = true, define = "#define G(x) x" }
G = { type = "struct s", member = "a.b" }
H = { type = "struct s", member = "a", signature = "int" }
I = { constant = "X", werror = true, cflags = ["-Wall"] }
J = { value = "sizeof(int)" }
K = { exported = "kfree", gpl = false }
L = { kconfig = "SMP" }
M = { code = "f();", prelude = "int f(void);", link = true, gpl = false, sees = ["A"] }
N = { code = "", emit = false, bare = true }
O = { all = ["A", "!B"] }
P = { any = ["A"] }
Q = { gate = "o2ib" }
R = { modalias = "pci:v000015B3d00001017sv*sd*bc*sc*i*" }
S = { function = "f", space = "user", pkg-config = "a", cflags = "-DX", libs = "-la", package = "p" }
)toml",
                                        "pack.toml", "");
  for (const auto& probe : probes) {
    const Probe again = written_and_read(probe);
    EXPECT_TRUE(static_cast<const Question&>(again) == probe) << table_text(probe);
    EXPECT_EQ(again.name + again.doc, probe.name + probe.doc);
  }
  for (const auto& info : all_kinds()) {
    const bool tried = std::ranges::find(probes, info.kind, &Probe::kind) != probes.end();
    EXPECT_EQ(tried, info.kind != Kind::source) << info.name;
  }
}

TEST(PackWriter, QuotesAndBackslashesAndControlCharactersStayText) {
  for (const char* text :
       {"a \"b\"", "it's \"b\"", "a\\b", "a\nb\\\nc", "a\n'''\nb", "a\x7f\x01z"}) {
    Probe probe{{.subject = "linux/a.h", .define = text}, "A"};
    EXPECT_EQ(written_and_read(probe).define, text);
  }
}

TEST(PackWriter, TheExactTableChangesNoByteOfTheCodeOrTheDoc) {
  for (const char* text : {"a;\nb;", "a;\nb;\n", "\n", "\na = 'b'\n", "a; \\\n", "a;\r\nb;\r\n"}) {
    const Probe probe{{.kind = Kind::code, .prelude = text, .code = text}, "A", "one\n  two"};
    const Probe again = parse_pack_file(exact_table_text(probe), "pack.toml", "").at(0);
    EXPECT_EQ(again.code, text);
    EXPECT_EQ(again.prelude, text);
    EXPECT_EQ(again.doc, probe.doc);
  }
}

TEST(PackWriter, SettingsThatMostProbesShareStandOnceAtTheTop) {
  const Probes probes = parse_pack_file(R"(
werror = true
header-errors = "no"
A = { code = "", cflags = ["-Wall", "-DA"] }
B = { code = "", cflags = ["-Wall"] }
C = { code = "", cflags = ["-Wall"], werror = "kernel" }
)",
                                        "pack.toml", "");
  const Question shared = shared_settings(probes);
  std::string pack = shared_settings_text(shared);
  EXPECT_EQ(pack, "werror = true\ncflags = [\"-Wall\"]\nheader-errors = \"no\"\n");
  EXPECT_EQ(table_text(probes[1], shared), "[B]\ncode = \"\"\n");
  for (const auto& probe : probes) pack += table_text(probe, shared);
  const Probes again = parse_pack_file(pack, "pack.toml", "");
  for (size_t i = 0; i < probes.size(); ++i)
    EXPECT_TRUE(static_cast<const Question&>(again.at(i)) == probes[i]) << pack;
}

TEST(PackWriter, ProbesThatCompileNoSnippetShareNothing) {
  EXPECT_EQ(shared_settings_text(shared_settings({{{.kind = Kind::kconfig}}})), "");
}

TEST(PackWriter, NoTextEscapesFromAComment) {
  EXPECT_EQ(comment_text("a\n[B]\r\x01"), "# a [B]\n");
  EXPECT_TRUE(
      parse_pack_file(comment_text("\xff" + join(Strings(80, "[A]"), " ")), "", "").empty());
}

}  // namespace
}  // namespace kfeat
