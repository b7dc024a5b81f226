#include "engine/probe/pack_file.hpp"
#include "helpers.hpp"
#include "import/checks/known_projects.hpp"
#include "import/checks/pack_text.hpp"
#include "import/checks/survey.hpp"

namespace kfeat {
namespace {

// A project with the checks a, b and c, which are numbered 0, 1 and 2.
class ImportedChecks : public testing::Test {
 protected:
  ImportedChecks() {
    for (const std::string name : {"a", "b", "c"})
      project_.add({{{.kind = Kind::code, .code = name + "();"}, name, "", name + ".m4:1"}});
  }

  void define(const std::string& macro, const Branch& branch, const std::string& value = "1") {
    project_.actions.push_back({.branch = branch, .macro = macro, .value = value, .place = "d:1"});
  }
  void stop(const Branch& branch) {
    project_.actions.push_back({.type = Action::Type::stop, .branch = branch});
  }

  // One probe, as the loader reads it from the written pack.
  Probe probe(const std::string& name) const {
    for (const auto& found : parse_pack_file(pack_text(convert_checks(project_)), "", "")) {
      if (found.name == name) return found;
    }
    throw broken("the pack has no {}", name);
  }
  std::string left_out() const {
    Strings all;
    for (const auto& entry : convert_checks(project_).left_out) all.push_back(entry.line());
    return join(all, "\n");
  }

  ProjectChecks project_;
};

TEST_F(ImportedChecks, ACheckThatIsAskedTwiceIsKeptOnce) {
  EXPECT_EQ(project_.add({{{.kind = Kind::code, .code = "b();"}, "again"}}), 1U);
  EXPECT_EQ(project_.add({{{.kind = Kind::code, .code = "d();"}, "b"}}), 3U);
}

TEST_F(ImportedChecks, AMacroForFailureNegatesItsProbe) {
  define("HAVE_A", {{0, true}});
  define("NO_B", {{1, false}});
  EXPECT_FALSE(probe("HAVE_A").negated);
  EXPECT_TRUE(probe("NO_B").negated);
  EXPECT_EQ(probe("NO_B").code, "b();");
}

TEST_F(ImportedChecks, ANestedCheckRequiresTheOutcomeAroundIt) {
  define("HAVE_A", {{0, true}});
  define("HAVE_B", {{0, false}, {1, true}});
  EXPECT_EQ(spellings(probe("HAVE_B").requirements), Strings{"!HAVE_A"});
}

TEST_F(ImportedChecks, AMacroOfSeveralBranchesIsAnyOfThem) {
  define("HAVE_X", {{0, true}});
  define("HAVE_X", {{1, true}, {2, false}});
  EXPECT_EQ(probe("HAVE_X").kind, Kind::any);
  EXPECT_EQ(spellings(probe("HAVE_X").operands), words("CHECK_A CASE_HAVE_X"));
  EXPECT_EQ(spellings(probe("CASE_HAVE_X").operands), words("CHECK_B !CHECK_C"));
  EXPECT_TRUE(probe("CHECK_A").is_private);
}

TEST_F(ImportedChecks, AMacroWithAValueBecomesADefine) {
  define("f(x)", {{0, true}}, "g(x)");
  EXPECT_EQ(probe("DEFINE_F").define, "#define f(x) g(x)");
}

TEST_F(ImportedChecks, AnErrorInABranchRequiresThatItIsNotTaken) {
  stop({{0, false}});
  stop({{1, false}, {2, false}});
  EXPECT_TRUE(probe("CHECK_A").required);
  EXPECT_FALSE(probe("CHECK_B").required);
  EXPECT_TRUE(probe("NEEDS_B").required);
  EXPECT_EQ(spellings(probe("NEEDS_B").operands), words("CHECK_B CHECK_C"));
}

TEST_F(ImportedChecks, AMacroIsConvertedEverywhereOrNowhere) {
  project_.checks[1].obstacle = "why";
  define("HAVE_X", {{0, true}});
  define("HAVE_X", {{1, true}});
  EXPECT_EQ(left_out(), "d:1: HAVE_X: the check at b.m4:1 cannot be asked: why");
  EXPECT_TRUE(convert_checks(project_).probes.empty());
}

TEST_F(ImportedChecks, TwoValuesNeedBranchesThatExcludeEachOther) {
  define("X", {{0, true}}, "2");
  define("X", {{0, false}}, "3");
  EXPECT_EQ(left_out(), "");
  define("X", {{1, true}}, "4");
  EXPECT_EQ(left_out(), "d:1: X: it may be defined twice, with different values");
}

TEST_F(ImportedChecks, AMacroOutsideAnyCheckIsOnlyNamed) {
  define("PACKAGE", {});
  EXPECT_EQ(convert_checks(project_).other_macros, Strings{"PACKAGE"});
  EXPECT_EQ(left_out(), "");
}

TEST_F(ImportedChecks, ASnippetSeesOnlyTheMacrosDefinedBeforeIt) {
  define("HAVE_A", {{0, true}});
  define("HAVE_C", {{2, true}});
  project_.checks[1].code = "return HAVE_A + HAVE_C;";
  project_.checks[1].actions_seen = 1;
  const Survey survey(project_);
  EXPECT_EQ(project_.checks[1].sees, Strings{"HAVE_A"});
}

TEST_F(ImportedChecks, ACheckThatNeedsTheProjectsFilesCannotBeAsked) {
  project_.checks[0].prelude = "#include \"own.h\"";
  project_.checks[1].cflags = {"-Iown"};
  const Survey survey(project_);
  EXPECT_EQ(project_.checks[0].obstacle, "it includes a file by a path of the project's");
  EXPECT_TRUE(contains(project_.checks[1].obstacle, "its flag -Iown"));
  EXPECT_EQ(project_.checks[2].obstacle, "");
}

TEST(ImportWrapper, RolesAreFoundByPositionAndBadOnesAreNamed) {
  EXPECT_EQ(Wrapper::parse(" TRY(_, Code, _, yes)").find("code"), 1U);
  const auto refusal = [](const char* typed) {
    return error_of(Exit::bad_input, [&] { Wrapper::parse(typed); });
  };
  EXPECT_TRUE(contains(refusal("TRY(kode)"), "did you mean 'code'?"));
  EXPECT_TRUE(contains(refusal("TRY(code, code)"), "two arguments"));
  EXPECT_TRUE(contains(refusal("TRY(source, code)"), "needs either"));
  EXPECT_TRUE(contains(refusal("TRY"), "is not of the form"));
}

TEST(KnownProjectFiles, EveryProjectInTheFolderIsCompiledIn) {
  const KnownProjects& known = known_projects();
  for (const char* name : {"LB2_LINUX_TEST_SRC", "ZFS_LINUX_TEST_SRC", "MLNX_RDMA_TEST_CASE"})
    EXPECT_TRUE(contains(known.m4, fmt::format("kfeat_take([{}]", name))) << name;
  EXPECT_TRUE(known.cmake.at("add_compile_conftest").link);
  for (const auto& name : known.unnamed_checks)
    EXPECT_TRUE(contains(known.m4, fmt::format("kfeat_take([{}]", name))) << name;
}

TEST(KnownProjectFiles, AFurtherFileAddsToTheOthers) {
  KnownProjects known = known_projects();
  known.add(R"(
kernel-variables = ["my_cv_"]
usual-values.with_mine = "yes"
file-values.LICENCE = { file = "INFO", after = "licence=" }
cmake.My_Try = { roles = ["macro", "code"], default-cflags = ["-Wall"] }
)",
            "mine.toml");
  EXPECT_EQ(known.kernel_variables, words("lb_cv_ my_cv_"));
  EXPECT_EQ(known.usual_values.at("with_mine"), "yes");
  EXPECT_EQ(known.file_values.back().after, "licence=");
  const KnownFunction& function = known.cmake.at("my_try");
  EXPECT_EQ(function.wrapper.find("code"), 1U);
  EXPECT_EQ(function.default_cflags, Strings{"-Wall"});
  EXPECT_FALSE(function.link);
}

TEST(KnownProjectFiles, AWrongOrMissingKeyIsNamedWithItsLine) {
  const auto refusal = [](const char* text) {
    return error_of(Exit::bad_input, [&] { KnownProjects().add(text, "mine.toml"); });
  };
  EXPECT_TRUE(contains(refusal("\nusual-value = {}"), "mine.toml:2"));
  EXPECT_TRUE(contains(refusal("[cmake.f]\nlink = true"), "f needs 'roles'"));
}

TEST(ImportChecks, ACheckThatLinksMayUseOnlyTheNamespacesThatItImports) {
  const auto allowed = [](const char* prelude, bool link) {
    ProjectChecks project;
    project.add({{{.kind = Kind::code, .prelude = prelude, .link = link}}});
    return project.checks.at(0).namespaces;
  };
  EXPECT_EQ(allowed("MODULE_IMPORT_NS(A); MODULE_IMPORT_NS(\"B\");", true), words("A B"));
  EXPECT_EQ(allowed("/* MODULE_IMPORT_NS(A); */", true), Strings{});
  EXPECT_EQ(allowed("MODULE_IMPORT_NS(A);", false), std::nullopt);
}

}  // namespace
}  // namespace kfeat
