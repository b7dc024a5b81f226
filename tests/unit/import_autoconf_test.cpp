#include "helpers.hpp"
#include "import/autoconf/configure_script.hpp"
#include "import/autoconf/kernel_variables.hpp"
#include "import/autoconf/shell_values.hpp"
#include "import/autoconf/wrapper_body.hpp"

namespace kfeat {
namespace {

TEST(ShellScript, QuotesAndExpansionsStayInsideTheirWords) {
  const auto commands = parse_shell_script("a \"b; $(c \")\")\" 'fi' ${d-e f} >>'g' # h\ni");
  ASSERT_EQ(commands.size(), 2U);
  EXPECT_EQ(commands[0].words, (Strings{"a", "\"b; $(c \")\")\"", "'fi'", "${d-e f}"}));
  EXPECT_EQ(commands[0].output, "g");
  EXPECT_TRUE(commands[0].appends);
}

TEST(ShellScript, AnIfAlwaysEndsWithAnArmForElse) {
  const auto arms = parse_shell_script("if a; then b; elif c; then d; fi").at(0).arms;
  ASSERT_EQ(arms.size(), 3U);
  EXPECT_EQ(arms[1].text, "c");
  EXPECT_EQ(arms[1].body.at(0).words, Strings{"d"});
  EXPECT_TRUE(arms[2].test.empty() && arms[2].body.empty());
}

TEST(ShellScript, ACaseHasAnArmForEachListOfPatterns) {
  const auto arms = parse_shell_script("case $x in (a|b) c;; *) d\nesac").at(0).arms;
  ASSERT_EQ(arms.size(), 2U);
  EXPECT_EQ(arms[0].text, "$x matches a|b");
}

TEST(ShellScript, AHereDocumentIsTextAndNoCommands) {
  const auto commands = parse_shell_script("cat <<A; cat <<-'B'\nfi\nA\n$x\n\tB\n");
  ASSERT_EQ(commands.size(), 2U);
  EXPECT_EQ(commands[0].documents.at(0)->text, "fi\n");
  EXPECT_FALSE(commands[0].documents.at(0)->literal);
  EXPECT_TRUE(commands[1].documents.at(0)->literal);
}

TEST(ShellScript, LoopsFunctionsPipelinesAndSubshellsMayRunAtAnyTime) {
  for (const char* text : {"for a in b; do c; done", "f() { a; }", "a | b", "(a)"})
    EXPECT_EQ(parse_shell_script(text).at(0).form, ShellCommand::Form::unclear) << text;
}

TEST(ShellScript, WhatNoShellWouldTakeIsBadInput) {
  const auto refusal = [](const std::string& text) {
    return error_of(Exit::bad_input, [&] { parse_shell_script(text); });
  };
  EXPECT_TRUE(contains(refusal("if a; then b"), "'fi' is missing"));
  EXPECT_TRUE(contains(refusal("a \"b"), "a closing \" is missing"));
  EXPECT_TRUE(contains(refusal("a; fi"), "not opened"));
  EXPECT_TRUE(contains(refusal(std::string(500, '(')), "nested too deeply"));
}

class ShellVariables : public testing::Test {
 protected:
  void run(std::string_view script) {
    for (const auto& command : parse_shell_script(script)) values_.assign(command);
  }
  std::optional<bool> holds(std::string_view test) {
    return values_.holds(parse_shell_script(test));
  }

  ShellValues values_;
};

TEST_F(ShellVariables, WordsAndHereDocumentsAreExpandedAsTheShellDoes) {
  run("a=1; b=\"$a 2\"");
  EXPECT_EQ(values_.expand_word("'$a'\"$b\"${c-3}\\$"), "$a1 23$");
  EXPECT_EQ(values_.expand_text("'$a' \\\" \\$a"), "'1' \\\" $a");
}

TEST_F(ShellVariables, AValueThatNeedsACommandIsUnknownAndIsNamed) {
  run("a=`uname`");
  EXPECT_EQ(values_.expand_word("x$a"), std::nullopt);
  EXPECT_EQ(values_.last_unknown, "$a");
}

TEST_F(ShellVariables, OnlyGivenAndUsualVariablesDecideACondition) {
  values_.set_given("a", "yes");
  run("a=`uname`; b=yes");
  EXPECT_EQ(holds("test x$a = xyes"), true);
  EXPECT_EQ(holds("test x$b = xyes"), std::nullopt);
  EXPECT_EQ(holds("test -z $a && test $b"), false);
  EXPECT_EQ(holds("[ $a = yes -o 1 = 2 -a 1 = 2 ]"), true);
  EXPECT_EQ(values_.matches("$a", {"no", "y*"}), true);
  EXPECT_EQ(values_.matches("$b", {"y*"}), std::nullopt);
}

TEST_F(ShellVariables, AGivenValueIsOnlyTheFirstOne) {
  values_.set_given("a", "-Wall");
  EXPECT_EQ(holds("test ${a+y}"), true);
  run("a=\"$a -Werror\"");
  EXPECT_EQ(values_.expand_word("$a"), "-Wall -Werror");
}

TEST_F(ShellVariables, AppendingAndADefaultForAFullVariableAreFollowed) {
  run("a=1; as_fn_append a ' 2'; : ${a:=3}; . $cache_file; eval $as_name=4");
  EXPECT_EQ(values_.expand_word("$a"), "1 2");
}

TEST_F(ShellVariables, WhatMayChangeAVariableUnseenMakesItUnknown) {
  for (const char* change :
       {": ${a:=1}", ". ./settings", "eval a=1", "n=a; eval $n=1", "eval \"$which=1\"",
        "eval `settings`", "IFS= read a", "export 'a=1'"}) {
    values_ = {};
    run(std::string("a=; ") + change);
    EXPECT_EQ(values_.expand_word("$a"), std::nullopt) << change;
  }
  run(". ./settings");
  EXPECT_EQ(values_.expand_word("${never_seen-1}"), std::nullopt);
}

TEST_F(ShellVariables, AUsualValueIsAssumedOnlyOnceTheScriptHasAssignedIt) {
  values_.set_usual("a", "yes", false);
  run("a=`b`");
  EXPECT_EQ(holds("test $a = yes"), std::nullopt);
  run("a=yes; a=`b`");
  EXPECT_EQ(holds("test $a = yes"), true);
  EXPECT_TRUE(values_.assumptions.contains("a=yes"));
}

TEST_F(ShellVariables, AValueThatDiffersBetweenBranchesIsForgotten) {
  run("a=1; b=2");
  values_.merge({{"a", "1"}, {"b", "3"}});
  EXPECT_EQ(values_.expand_word("$a"), "1");
  EXPECT_EQ(values_.expand_word("$b"), std::nullopt);
}

TEST(ImportKernelVariables, AVariableIsAboutTheKernelByItsNameOrByItsValue) {
  KernelVariables kernel;
  for (const char* text : {"$LINUX_OBJ", "$lb_cv_x", "ls /lib/modules/1",
                           "test -f $a/include/rdma/b.h", "grep A confdefs.h", "make -C $a M=$PWD"})
    EXPECT_TRUE(kernel.is_about_kernel(text)) << text;
  for (const char* text : {"$enable_linux_builtin", "$ZFS_META_KVER_MIN", "$a"})
    EXPECT_FALSE(kernel.is_about_kernel(text)) << text;
  kernel.note({"a=$LINUX"}, {"a"}, false);
  EXPECT_TRUE(kernel.is_about_kernel("$a"));
  kernel.note({"a=1"}, {"a"}, false);
  EXPECT_FALSE(kernel.is_about_kernel("$a"));
}

TEST(M4Text, DefinitionsAndCallsAreFoundOutsideComments) {
  const M4File file(
      "AC_DEFUN([A], [\n"
      "  TRY([f(], [\n"
      "  ]) dnl TRY(no)\n"
      "  AC_DEFUN([INNER], [])\n"
      "])\n"
      "# TRY(no)\n"
      "m4_define([B], [])\n");
  ASSERT_EQ(file.macros.size(), 2U);
  EXPECT_TRUE(file.macros[0].is_defun && !file.macros[1].is_defun);
  EXPECT_EQ(file.calls({"TRY"}).size(), 1U);
  EXPECT_EQ(file.last_line_of_call(2), 3U);
  EXPECT_EQ(file.macro_at(4), file.macros.data());
  EXPECT_EQ(file.macro_at(6), nullptr);
  ASSERT_NE(file.inner_macro_at(4), nullptr);
  EXPECT_EQ(file.inner_macro_at(4)->name, "INNER");
}

TEST(M4Text, APartOfALongerNameIsNoWholeWord) {
  EXPECT_FALSE(has_whole_word("HAVE_AB X_HAVE_A", "HAVE_A"));
  EXPECT_TRUE(has_whole_word("HAVE_AB [HAVE_A]", "HAVE_A"));
}

// The script with the records that marks.m4 prints after it. Bars separate each mark's fields.
MarkedScript with_marks(std::string script, const Strings& marks) {
  for (const auto& mark : marks) {
    script += "\n@kfeat-record@OUTER a.m4:1\nconfigure.ac:2" +
              replace_all("|" + mark + "|", "|", "@kfeat-field@");
  }
  return MarkedScript(script);
}

TEST(ImportMarks, AWordOfTheScriptLeadsToItsFieldsAndCallers) {
  const MarkedScript marked = with_marks("kfeat_mark_1", {"define|A|1"});
  const Mark* mark = marked.find("kfeat_mark_1");
  ASSERT_NE(mark, nullptr);
  EXPECT_EQ(mark->kind, "define");
  EXPECT_EQ(mark->fields, words("A 1"));
  EXPECT_EQ(mark->field(2), "");
  EXPECT_EQ(mark->callers, words("a.m4:1 configure.ac:2"));
  EXPECT_EQ(mark->caller_names, Strings{"OUTER"});
  for (const char* word : {"kfeat_mark_0", "kfeat_mark_2", "kfeat_mark_-1", "other"})
    EXPECT_EQ(marked.find(word), nullptr) << word;
}

TEST(ImportConfigure, AShellConditionIsAnObstacleUntilAVariableDecidesIt) {
  const MarkedScript marked = with_marks(
      "kfeat_mark_1\nif test $a = b; then if kfeat_mark_2; then :; else kfeat_mark_3; fi; fi",
      {"question|k|exported|kfree", "result|k", "define|NO_KFREE|1"});
  const auto action = [&](const ImportOptions& options) {
    return follow_configure(marked, MarkPlaces({}), options).actions.at(0);
  };
  EXPECT_EQ(action({}).obstacle, "it depends on the shell: test $a = b");
  EXPECT_TRUE(action({}).branch == (Branch{{0, false}}));
  EXPECT_EQ(action({.variables = {{"a", "b"}}}).obstacle, "");
  EXPECT_FALSE(action({.variables = {{"a", "c"}}}).reached);
}

// The names of the macros that the script defines, with a ! before each that has an obstacle.
Strings macros_of_script(const std::string& script, const Strings& marks = {}) {
  Strings names;
  for (const auto& action : follow_configure(with_marks(script, marks), MarkPlaces({}), {}).actions)
    names.push_back((action.obstacle.empty() ? "" : "!") + action.macro);
  return names;
}

TEST(ImportConfigure, AMacroThatAShellCommandWritesIsListedIfTheKernelDecidesIt) {
  EXPECT_EQ(macros_of_script("echo '#define PLAIN 1' >>confdefs.h\n"
                             "test -f $KDIR/a && echo '#define ECHOED 1' >>confdefs.h\n"
                             "if make M=$PWD; then cat >>answers <<E\n#define OWN 1\nE\nfi\n"
                             "{ echo '#define IN_TEST 1'; } >test.c\n"
                             "text='printf #define IN_TEXT 1'\n"
                             "cat $KDIR/more.h >>confdefs.h"),
            (Strings{"PLAIN", "!ECHOED", "!OWN", "!`cat $KDIR/more.h`"}));
}

TEST(ImportConfigure, AShellFunctionActsWhereItIsCalled) {
  EXPECT_EQ(macros_of_script("f() { kfeat_mark_1; f; }\ntest -f $KDIR/a && f", {"define|A|1"}),
            words("A !A"));
  const MarkedScript marked =
      with_marks("f() { name=vfree; }\nname=kfree\nf\nkfeat_mark_1\nif kfeat_mark_2; then :; fi",
                 {"question|k|exported|$name", "result|k"});
  EXPECT_EQ(follow_configure(marked, MarkPlaces({}), {}).checks.at(0).obstacle,
            "its subject needs $name");
}

TEST(ImportConfigure, AnErrorIsListedAfterABuildOfTheScriptsOwnButNotAfterATestForAFolder) {
  EXPECT_EQ(macros_of_script("make M=$PWD || kfeat_mark_1", {"stop|too old"}), Strings{"!"});
  EXPECT_EQ(macros_of_script("test -d $KDIR || kfeat_mark_1", {"stop|no kernel"}), Strings{});
}

TEST(ImportConfigure, ACaseThatSurelyMatchesReplacesWhatCameFromTheKernel) {
  const auto after = [](const std::string& subject) {
    return macros_of_script(
        "a=$LINUX\ncase " + subject + " in e) a=no ;; esac\nif test $a; then kfeat_mark_1; fi",
        {"define|A|1"});
  };
  EXPECT_EQ(after("e"), Strings{"A"});
  EXPECT_EQ(after("$b"), Strings{"!A"});
}

TEST(ImportConfigure, AMessageDescribesACheckOnlyUntilItIsAnswered) {
  const auto doc = [](const std::string& between) {
    const MarkedScript marked =
        with_marks("kfeat_mark_1\n" + between + "\nkfeat_mark_2\nif kfeat_mark_3; then :; fi",
                   {"message|for kfree", "question|k|exported|kfree", "result|k"});
    return follow_configure(marked, MarkPlaces({}), {}).checks.at(0).doc;
  };
  EXPECT_EQ(doc(":"), "for kfree");
  EXPECT_EQ(doc("if a; then : kfeat_answered; fi"), "");
}

TEST(ImportWrapperBody, ItsWarningFlagsAndItsGoalMustBeThoseOfTheQuestion) {
  const auto difference = [](const std::string& script, const Question& question) {
    const auto commands = parse_shell_script(script);
    return WrapperBody(commands).difference_from(question);
  };
  const std::string flags = "cat >Kbuild <<E\nccflags-y := -Wall\nE\nmake KCFLAGS=\"-Werror\" t.o";
  EXPECT_TRUE(contains(difference(flags, {}), "-Wall"));
  EXPECT_TRUE(contains(difference(flags, {.cflags = {"-Wall"}}), "-Werror"));
  EXPECT_EQ(difference(flags, {.cflags = {"-Wall"}, .adds_werror = true}), "");
  EXPECT_TRUE(contains(difference("make modules", {}), "--link"));
  EXPECT_EQ(difference("make modules", {.link = true}), "");
  EXPECT_EQ(difference("make -k modules; test -s t.o", {}), "");
}

TEST(ImportWrapperBody, AFileWrittenInStepsIsWholeUnlessAStepIsConditional) {
  const std::string start = "cat >t.c <<E\nint a;/*kfeat*/\nE\n";
  const auto plain = parse_shell_script(start + "cat >>t.c <<E\nint b;\nE\n");
  EXPECT_EQ(WrapperBody(plain).program, "int a;\nint b;\n");
  EXPECT_EQ(WrapperBody(plain).obstacle, "");
  const auto conditional = parse_shell_script(start + "if x; then cat >>t.c <<E\nint b;\nE\nfi");
  EXPECT_TRUE(contains(WrapperBody(conditional).obstacle, "written under a condition"));
}

}  // namespace
}  // namespace kfeat
