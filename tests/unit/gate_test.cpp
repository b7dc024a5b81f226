#include <gtest/gtest.h>

#include "drift/source/build_changes.hpp"
#include "drift/source/build_log.hpp"
#include "target/trees/project_copy.hpp"

namespace kfeat {
namespace {

TEST(BuildLog, TheToolsOwnLineStandsInPlaceOfMakesErrorOne) {
  EXPECT_EQ(failures_in("a.c:3:1: error: bad\n    3 | ERROR: quoted\n"
                        "make[2]: *** [Makefile.build:229: a.o] Error 1\n"
                        "ld: e.o: in function `f':\ne.c:3: multiple definition of `f'\n"
                        "make[2]: *** [Makefile.build:433: m.o] Error 1\n"
                        "make[2]: Target 'x/' not remade because of errors.\n"
                        "make[1]: *** [Makefile:1942: x] Error 2\n"),
            Strings{"e.c:3: multiple definition of `f'"});
}

TEST(BuildLog, ARuleThatFailsWithoutAKnownErrorIsNamedWithItsLastWords) {
  EXPECT_EQ(failures_in("sh: 1: gen: not found\nmake[1]: *** [Kbuild:4: made.h] Error 2\n"
                        "make: *** [Makefile:9: x] Error 2\n"),
            (Strings{"sh: 1: gen: not found", "make[1]: *** [Kbuild:4: made.h] Error 2"}));
}

TEST(BuildLog, AKilledCompilerIsAFaultAndASourceThatSpeaksOfOneIsNot) {
  EXPECT_NE(machine_fault_in("gcc: fatal error: Killed signal terminated program cc1\n"), "");
  EXPECT_EQ(machine_fault_in("a.c:1:2: error: #error Killed\n  1 | x(\"memory exhausted\");\n"),
            "");
}

TEST(BuildLog, ACompileIsReadWithItsQuotedFlagsAndKbuildsOwnFilesAreLeftOut) {
  const auto found = compiles_in(
      "  ccache gcc -Wp,-MMD,.a.o.d '-DT=\"a b\"' -DKBUILD_MODNAME=m -c -o a.o a.c ; objtool a.o\n"
      "  gcc -DKBUILD_MODNAME=m -c -o m.mod.o m.mod.c\n");
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].object, "a.o");
  EXPECT_EQ(found[0].flags, (Strings{"-DT=\"a b\"", "-DKBUILD_MODNAME=m"}));
}

TEST(KbuildChanges, EachIsBlamedForItsOwnKindOfErrorAtTheLinesThatDependOnIt) {
  const std::vector<BuildLine> lines = {{"K:1", "EXTRA_CFLAGS += -I$(src)/inc"},
                                        {"K:2", "src := $(TOP)"},
                                        {"K:3", "ccflags-y += -Idrivers/scsi"},
                                        {"K:4", "obj-m := m.o"}};
  EXPECT_TRUE(find_kbuild_changes({}, {}, lines).empty());
  auto changes = find_kbuild_changes({}, {false, false, true}, lines);
  ASSERT_EQ(changes.size(), 3U);
  for (size_t i = 0; i < changes.size(); ++i) EXPECT_EQ(changes[i].uses, Strings{lines[i].place});
  EXPECT_FALSE(blame_kbuild({"a.c", 1, "error: 'x' undeclared"}, changes));
  EXPECT_TRUE(blame_kbuild({"a.c", 1, "fatal error: x.h: No such file or directory"}, changes));
  EXPECT_TRUE(changes[0].breaks && !changes[1].breaks && changes[2].breaks);
}

class CopiedProject : public testing::Test {
 protected:
  CopiedProject() { fs::current_path(scratch_.make_folder()); }
  ~CopiedProject() override { fs::current_path(started_in_); }

  static void add(const fs::path& path, const std::string& text = "") {
    fs::create_directories(fs::absolute(path).parent_path());
    write_file(path, text);
  }

  // The files of the copy, as the originals are named. A link to a user's file would show with "!".
  Strings copied(const fs::path& project, const Strings& commands = {}) {
    const ProjectCopy copy(project, scratch_.make_folder(), {}, commands);
    Strings files;
    for (const auto& entry : fs::recursive_directory_iterator(copy.root())) {
      const std::string name = copy.original(entry).lexically_relative(real_path("."));
      if (!is_within(real_path(entry), copy.root())) files.push_back("!" + name);
      if (entry.is_regular_file()) files.push_back(name);
    }
    std::ranges::sort(files);
    folder = copy.folder();
    return files;
  }

  fs::path folder;

 private:
  fs::path started_in_ = fs::current_path();
  TempDir scratch_;
};

TEST_F(CopiedProject, WhatAVariableOrAnIncludeReachesIsCopiedAndNothingElse) {
  add("top/drv/Kbuild",
      "TOP := $(abspath $(src)/..)\nccflags-y := -I$(TOP)/common -I$(TOP)/../api\n");
  add("top/drv/a.c", "#include \"../util/u.h\"\n");
  for (const char* name : {"top/common/c.h", "top/util/u.h", "api/x.h", "top/unrelated/big",
                           "top/drv/a.o", "top/drv/a.ko"})
    add(name);
  EXPECT_EQ(copied("top/drv"), (Strings{"api/x.h", "top/common/c.h", "top/drv/Kbuild",
                                        "top/drv/a.c", "top/util/u.h"}));
}

TEST_F(CopiedProject, NoLinkAndNoAbsolutePathLeadsBackToTheRealFolder) {
  add("top/drv/Makefile", "srcdir = " + real_path("top/drv").string() + "\nX = up/common/c.h\n");
  add("top/common/c.h");
  add("elsewhere/e.h");
  add("top/drv/include/rdma/rdma_cm.h");
  fs::create_symlink("..", "top/drv/up");
  fs::create_symlink(real_path("elsewhere"), "top/drv/out");
  EXPECT_EQ(copied("top/drv"), (Strings{"top/common/c.h", "top/drv/Makefile",
                                        "top/drv/include/rdma/rdma_cm.h", "top/drv/out/e.h"}));
  EXPECT_EQ(first_line(read_file(folder / "Makefile")), "srcdir = " + folder.string());
}

TEST_F(CopiedProject, APathThroughALinkOrInAScriptIsTurnedAndOneAfterAVariableIsNot) {
  const std::string here = real_path(".");
  const std::string inner = "$(obj)" + here + "/top/drv/a.o\n";
  add("top/drv/Kbuild", inner);
  add("top/drv/gen.sh", "date >" + here + "/alias/drv/made.h\n");
  fs::create_symlink("top", "alias");
  copied("top/drv");
  EXPECT_EQ(read_file(folder / "gen.sh"), "date >" + folder.string() + "/made.h\n");
  EXPECT_EQ(read_file(folder / "Kbuild"), inner);
}

TEST_F(CopiedProject, AnObjectWithoutASourceKeepsTheFileThatModpostReadsBesideIt) {
  for (const char* name : {"a.c", "a.o", ".a.o.cmd", "blob.o", ".blob.o.cmd", ".m.ko.cmd"})
    add(fs::path("drv") / name);
  EXPECT_EQ(copied("drv"), (Strings{"drv/.blob.o.cmd", "drv/a.c", "drv/blob.o"}));
}

TEST_F(CopiedProject, AFolderThatTheCommandNamesIsCopiedWhole) {
  add("top/ci/matrix.toml");
  add("top/a.c");
  EXPECT_EQ(copied("top/ci"), Strings{"top/ci/matrix.toml"});
  EXPECT_EQ(copied("top/ci", {"make M=$PWD/.."}), (Strings{"top/a.c", "top/ci/matrix.toml"}));
}

}  // namespace
}  // namespace kfeat
