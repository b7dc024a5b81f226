#include "helpers.hpp"
#include "target/toolchain/kbuild.hpp"
#include "target/trees/kernel.hpp"
#include "target/trees/ofed.hpp"
#include "target/trees/symvers.hpp"

namespace kfeat {
namespace {

TEST(CmdFile, TheCommandIsFoundUnderEitherKey) {
  for (const std::string key : {"cmd_", "savedcmd_"}) {
    EXPECT_EQ(parse_cmd_file(key + "p.o := gcc -DN='\"p\"' -c p.c\n\nsource_p.o := p.c\n", "p.c"),
              (Strings{"gcc", "-DN=\"p\"", "-c", "p.c"}));
  }
}

TEST(CmdFile, ObjtoolAfterTheCompilerIsLeftOut) {
  EXPECT_EQ(parse_cmd_file("cmd_/m/p.o := gcc -c /m/p.c ; ./objtool --module /m/p.o", "p.c"),
            (Strings{"gcc", "-c", "/m/p.c"}));
}

TEST(CmdFile, AHashInADefineSurvivesBareAsOnRhel6And7OrEscaped) {
  for (const char* hash : {"#", "\\#", "$(pound)"}) {
    const std::string text =
        fmt::format("cmd_/m/p.o := gcc -D\"KBUILD_STR(s)={}s\" -c -o /m/.tmp_p.o /m/p.c", hash);
    EXPECT_EQ(parse_cmd_file(text, "p.c"),
              (Strings{"gcc", "-DKBUILD_STR(s)=#s", "-c", "-o", "/m/.tmp_p.o", "/m/p.c"}));
  }
}

TEST(CmdFile, ACommandThatNeedsAShellOrLacksTheSourceIsNotGuessed) {
  EXPECT_EQ(parse_cmd_file("cmd_p.o := gcc $$(flags) p.c", "p.c"), std::nullopt);
  EXPECT_EQ(parse_cmd_file("cmd_p.o := ld -r q.o\nsource_p.o := p.c", "p.c"), std::nullopt);
}

TEST(BuildEnvironment, AnOuterMakeIsForgottenAndTheUsersWishesAreKept) {
  const Variables environment = build_environment(
      {{"MAKEFLAGS", "-n"}, {"KERNELRELEASE", "1"}, {"ARCH", "arm64"}, {"LC_ALL", "de_DE"}});
  EXPECT_FALSE(environment.contains("MAKEFLAGS"));
  EXPECT_FALSE(environment.contains("KERNELRELEASE"));
  EXPECT_EQ(environment.at("ARCH"), "arm64");
  EXPECT_EQ(environment.at("LC_ALL"), "C");
}

TEST(Symvers, EveryColumnOrderGivesTheSameExport) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"0xdeadbeef\tf\tdrivers/m\tEXPORT_SYMBOL_GPL\n", ""},
      {"0xdeadbeef\tf\t\tdrivers/m\tEXPORT_SYMBOL_GPL\n", ""},
      {"0xdeadbeef\tf\tNS\tdrivers/m\tEXPORT_SYMBOL_GPL\n", "NS"},
      {"0xdeadbeef\tf\tdrivers/m\tEXPORT_SYMBOL_GPL\t\n", ""},
      {"0xdeadbeef\tf\tdrivers/m\tEXPORT_SYMBOL_GPL\tNS\n", "NS"},
  };
  for (const auto& [line, name_space] : cases) {
    SCOPED_TRACE(line);
    const Symvers symvers(line, "Module.symvers");
    const Export* found = symvers.find("f");
    ASSERT_NE(found, nullptr);
    EXPECT_EQ(found->crc, 0xdeadbeef);
    EXPECT_EQ(found->module, "drivers/m");
    EXPECT_EQ(found->name_space, name_space);
    EXPECT_TRUE(found->gpl_only);
  }
}

TEST(Symvers, OnlyTheSecondColumnNamesASymbol) {
  const Symvers symvers("0x0\ta\tvmlinux\tEXPORT_SYMBOL\tKVM\n", "f");
  EXPECT_FALSE(symvers.find("a")->gpl_only);
  EXPECT_EQ(symvers.find("vmlinux"), nullptr);
}

TEST(Symvers, ATruncatedLineIsAFaultWithItsNumber) {
  const auto read = [] { return Symvers("0x1\ta\tvmlinux\tEXPORT_SYMBOL\n0x2 b", "f"); };
  EXPECT_EQ(first_line(error_of(Exit::broken, read)),
            "f:2: this is no line of a Module.symvers: 0x2 b");
}

TEST(Kconfig, OnlyYAndMAreEnabled) {
  const Kernel kernel{.config = Kconfig("CONFIG_A=y\r\nCONFIG_B=m\nCONFIG_C=n\nCONFIG_D=1\n"
                                        "# CONFIG_E=y\nCONFIG_F=\"y\"\n")};
  for (const char letter : std::string("ABCDEFG")) {
    EXPECT_EQ(kernel.enabled(std::string("CONFIG_") + letter), letter <= 'B') << letter;
  }
}

TEST(Kconfig, TheLastWordOnAnOptionCounts) {
  const Kconfig config("CONFIG_A=y\nCONFIG_B=y\n# CONFIG_A is not set\nCONFIG_B=\"a=b\"\n");
  EXPECT_EQ(config.value("CONFIG_A"), "");
  EXPECT_EQ(config.value("CONFIG_B"), "\"a=b\"");
}

class OfedTree : public InFolder {
 protected:
  fs::path put_headers(const fs::path& tree) {
    for (const auto& header : core_rdma_headers()) put(tree / "include" / header);
    return real_path(folder() / tree);
  }
};

TEST_F(OfedTree, AConfiguredTreeTellsItsKernelVersionAndFlags) {
  const std::string tree = put_headers("ofed");
  const fs::path compat = put("ofed/include/linux/compat-2.6.h");
  put("ofed/configure.mk.kernel", "KVERSION=6.1.0-9-amd64\n");
  put("ofed/debian/changelog", "mlnx-ofed-kernel (24.10-OFED.24.10.2.1.8.1) unstable\n");
  const Ofed ofed = Ofed::open(tree);
  EXPECT_EQ(ofed.defect, "");
  EXPECT_EQ(ofed.kernel, "6.1.0-9-amd64");
  EXPECT_EQ(ofed.version, "24.10-2.1.8");
  EXPECT_EQ(ofed.include_flags(),
            (Strings{"-I" + tree + "/include", "-I" + tree + "/include/uapi"}));
  EXPECT_EQ(ofed.compat_flags(), (Strings{"-include", compat}));
}

TEST_F(OfedTree, TheIncludeFolderStandsForItsTree) {
  const fs::path tree = put_headers("ofed");
  EXPECT_EQ(Ofed::open(tree / "include").path, tree);
}

TEST_F(OfedTree, AnInstalledTreeIsForTheKernelInItsPath) {
  EXPECT_EQ(Ofed::open(put_headers("ofa_kernel/x86_64/5.14.0-70.el9")).kernel, "5.14.0-70.el9");
}

TEST_F(OfedTree, BackportsComeFirstAndFollowTheTreeFromWhereItWasBuilt) {
  const fs::path tree = put_headers("ofed");
  put("ofed/config.mk", "CWD=/gone\nBACKPORT_INCLUDES=-I${CWD}/a \\\n -I/gone/b\n");
  EXPECT_EQ(Ofed::open(tree).include_dirs(),
            (std::vector{tree / "a", tree / "b", tree / "include", tree / "include/uapi"}));
}

TEST_F(OfedTree, ATreeThatCannotBeUsedSaysWhy) {
  EXPECT_EQ(Ofed::open(folder() / "absent").defect, "there is no such folder");
  EXPECT_EQ(Ofed::open(folder()).defect, "it is no OFED tree: it has no include/rdma/rdma_cm.h");
  put("source/compat/configure.ac");
  EXPECT_EQ(Ofed::open(put_headers("source")).defect,
            "it is OFED source that was never configured: it has no compat/config.h");
}

}  // namespace
}  // namespace kfeat
