#!/usr/bin/env bats
# What an imported pack keeps of the project's text, and what the project can then delete.
# shellcheck disable=SC2154  # bats sets output

load lib/common
load lib/import

commented_project() {
  project_file META <<<'License: GPL'
  project_file configure.ac <<'END'
AC_INIT([toy], [1])
dnl # SPDX-License-Identifier: GPL-2.0
dnl # TOY_SRC_FREE
dnl #
dnl # Commit 0123abc added it.
AC_DEFUN([TOY_SRC_FREE], [
  ZFS_LINUX_TEST_SRC([free], [], [kfree(0);])
])
AC_DEFUN([TOY_FREE], [
  AC_MSG_CHECKING([for kfree])
  ZFS_LINUX_TEST_RESULT([free], [AC_DEFINE([HAVE_FREE])], [AC_MSG_ERROR([*** Use a newer kernel.])])
])
AC_DEFUN([TOY_SERIAL], [
  # Only old kernels have it.
  ZFS_LINUX_TRY_COMPILE([], [old();], [AC_DEFINE([OLD_FORM], [2])])
  ZFS_LINUX_TRY_COMPILE([], [new();], [AC_DEFINE([HAVE_NEW]) new=yes])
])
TOY_SRC_FREE
TOY_FREE
if true; then
  TOY_SERIAL
fi
END
}

@test "the pack carries each check's comments and the text of its error" {
  commented_project
  import_project 1
  assert_has "$(cat pack.toml)" "# configure.ac: TOY_SRC_FREE
# Commit 0123abc added it.
# The project's error: Use a newer kernel.
[HAVE_FREE]" "# Only old kernels have it.
[CHECK_OLD_FORM]"
}

@test "a check that is added above the others only adds lines to the pack" {
  commented_project
  import_project 1
  mv pack.toml before.toml
  sed -i '1a ZFS_LINUX_TRY_COMPILE([], [first();], [AC_DEFINE([FIRST_FORM], [3])])' project/configure.ac
  import_project 1
  run -1 diff before.toml pack.toml
  assert_has "$output" '[CHECK_FIRST_FORM]'
  assert_lacks "$output" $'\n<'
}

@test "--deletions lists the definitions and calls that can go, and the check that must stay" {
  commented_project
  import_project 1 --deletions
  diff - <(grep -E '^(delete|keep|replace)' <<<"$output") <<'END'
delete: configure.ac:3-8: the definition of TOY_SRC_FREE
delete: configure.ac:9-12: the definition of TOY_FREE
delete: configure.ac:14-15: the call of ZFS_LINUX_TRY_COMPILE
keep: configure.ac:16: the call of ZFS_LINUX_TRY_COMPILE: not all of it was converted
delete: configure.ac:18: the call of TOY_SRC_FREE
delete: configure.ac:19: the call of TOY_FREE
END
  sed -i 's/ new=yes//' project/configure.ac
  import_project 0 --deletions
  assert_has "$output" "replace with ':': configure.ac:21: the call of TOY_SERIAL"
}

@test "a check of both RDMA stacks keeps its comment, and can be deleted" {
  project_file configure.ac <<'END'
AC_INIT([toy], [1])
AC_DEFUN([TOY_RDMA], [
  # Linux 5.10 added it.
  LB2_OFED_TEST_SRC([locked], [], [locked();], [], [$EXTRA_OFED_INCLUDE])
  LB2_OFED_TEST_RESULTS([locked exists], [locked], [HAVE_OFED_LOCKED])
])
enable_multiple_lnds=no
TOY_RDMA
END
  import_project 0 --deletions
  assert_has "$(cat pack.toml)" $'# Linux 5.10 added it.\n[CHECK_EXTERNAL_LOCKED]'
  assert_has "$output" 'delete: configure.ac:2-6: the definition of TOY_RDMA'
  echo 'AH_BOTTOM([/* See HAVE_OFED_LOCKED. */])' >>project/configure.ac
  import_project 0 --deletions
  assert_has "$output" 'keep: configure.ac:4:' 'keep: configure.ac:5:'
}
