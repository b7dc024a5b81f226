#!/usr/bin/env bats
# kfeat import follows results through the shell's variables, and the idioms of older projects.
# shellcheck disable=SC2154,SC2016  # bats sets output and stderr, and the m4 is literal text

load lib/common
load lib/import

# script: ./project/configure.ac, with standard input after its start.
script() {
  { echo 'AC_INIT([toy], [1])' && cat; } | project_file configure.ac
}

@test "a result in a cache variable decides the macros that test it" {
  script <<'END'
AC_CACHE_CHECK([for kfree], [toy_cv_kfree],
  [LB_CHECK_EXPORT([kfree], [], [toy_cv_kfree=yes], [toy_cv_kfree=no])])
AS_IF([test "x$toy_cv_kfree" = xno], [AC_DEFINE([NEED_KFREE])])
END
  import_project 0
  assert_has "$(probe NEED_KFREE)" 'exported = "kfree"' 'not = true'
}

@test "a cache variable that a command or a Makefile reads is listed" {
  local use
  for use in 'FLAG=$toy_cv_kfree' 'AC_SUBST([toy_cv_kfree])'; do
    script <<END
LB_CHECK_EXPORT([kfree], [], [toy_cv_kfree=yes], [toy_cv_kfree=no])
$use
AC_OUTPUT
END
    import_project 1
    assert_has "$output" 'the check kfree: its result also runs shell commands'
  done
}

@test "a condition on two results needs both, and a variable that is changed unseen decides nothing" {
  script <<'END'
LB_CHECK_EXPORT([kfree], [], [has_k=yes])
LB_CHECK_EXPORT([vfree], [], [has_v=yes], [has_v=no])
AS_IF([test "x$has_k" = xyes -a "x$has_v" = xno], [AC_DEFINE([ONLY_K])])
has_k=`cat answer`
AS_IF([test "x$has_k" = xyes], [AC_DEFINE([LOST])])
END
  import_project 1
  assert_has "$(probe ONLY_K)" 'exported = "vfree"' 'not = true' 'requires = ["CHECK_KFREE"]'
  assert_probes ONLY_K
}

@test "a second check under one cache name has the first one's result" {
  script <<'END'
LB_CHECK_COMPILE([first], same, [], [first();], [AC_DEFINE([HAVE_FIRST])])
LB_CHECK_COMPILE([second], same, [], [second();], [AC_DEFINE([HAVE_SECOND])])
END
  import_project 0
  assert_has "$(probe HAVE_SECOND)" 'all = ["HAVE_FIRST"]'
}

@test "flags that a result chooses give a probe for each" {
  script <<'END'
LB_CHECK_LINUX_HEADER([linux/a.h], [AC_DEFINE([HAVE_A_H])])
if test "x$lb_cv_header_linux_a_h" = xyes; then FLAG=-DWITH; else FLAG=-DWITHOUT; fi
LB2_LINUX_TEST_SRC([b], [], [b();], [$FLAG])
LB2_LINUX_TEST_RESULT([b], [AC_DEFINE([HAVE_B])])
END
  import_project 1
  assert_has "$(probe CHECK_B)" '"-DWITH"'
  assert_has "$(probe CHECK_B_2)" '"-DWITHOUT"'
  assert_has "$(probe CASE_HAVE_B)" 'all = ["HAVE_A_H", "CHECK_B"]'
}

@test "flags outlast a subshell and a background job, and the project's folders count if they add a header" {
  echo 'int own;' | project_file include/own.h
  script <<'END'
EXTRA_KCFLAGS="-DKEPT -I$PWD/include"
(EXTRA_KCFLAGS=-DLOST)
EXTRA_KCFLAGS=-DLOST &
LB_CHECK_COMPILE([a], a, [#include <linux/list.h>], [], [AC_DEFINE([HAVE_A])])
LB_CHECK_COMPILE([b], b, [#include <own.h>], [], [AC_DEFINE([HAVE_B])])
END
  import_project 1
  assert_probes HAVE_A
  assert_has "$(cat pack.toml)" 'cflags = ["-DKEPT"]'
  assert_has "$output" "it includes a header of the project's"
}

@test "an older Lustre's checks have the OFED's headers only while its variable gives them" {
  script <<'END'
EXTRA_CHECK_INCLUDE="$EXTRA_OFED_CONFIG $EXTRA_OFED_INCLUDE"
LB_CHECK_COMPILE([a], a, [], [a();], [AC_DEFINE([HAVE_A])])
EXTRA_CHECK_INCLUDE=""
LB_CHECK_COMPILE([b], b, [], [b();], [AC_DEFINE([HAVE_B])])
LB_CHECK_COMPILE([c], c, [], [c();], [AC_DEFINE([HAVE_C])])
LB_CHECK_FILE([$LINUX/include/linux/loop.h], [AC_DEFINE([HAVE_LOOP_H])])
END
  import_project 0
  assert_has "$(probe HAVE_A)" 'stack = "o2ib"'
  grep -qx 'stack = "kernel"' pack.toml
  assert_has "$(probe HAVE_LOOP_H)" 'header = "../include/linux/loop.h"'
}

@test "an older MLNX_OFED's background checks are converted, and see none of each other's macros" {
  script <<'END'
MLNX_BG_LB_LINUX_TRY_COMPILE([], [a();], [MLNX_AC_DEFINE(HAVE_A, 1, [a])])
MLNX_BG_LB_LINUX_TRY_COMPILE([], [return HAVE_A;], [MLNX_AC_DEFINE(HAVE_B, 1, [b])])
END
  import_project 1
  assert_probes HAVE_A HAVE_B
  assert_has "$output" 'warning_filter.sh: it picks warnings by their words'
  [ "$(grep -c '^sees' pack.toml)" -eq 0 ]
}
