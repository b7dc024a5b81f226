#!/usr/bin/env bats
# Imported packs give a real kernel's answers, for small projects in the manner of the real ones.
# shellcheck disable=SC2154  # bats sets output and stderr

load ../cli/lib/common
load ../cli/lib/import
load ../cli/lib/ofed
load ../cli/lib/packs

@test "checks in OpenZFS's manner give the macros that their own configure gives" {
  import 0 zfs
  assert_has "$output" '4 of 4 macros converted'
  assert_has "$(cat pack.toml)" $'# config/checks.m4: TOY_SOURCES\n[HAVE_WARNINGS]' 'an unused variable is "fine"' \
    'exported = "kfree"' 'gpl = false' 'requires = ["!HAVE_WARNINGS"]' 'required = true' 'namespaces = []'
  configure 0 --probes pack.toml
  assert_answers HAVE_WARNINGS=no HAVE_FLUSH=yes HAVE_FLUSH_GPL_ONLY=yes
  own_configure
  kfeat 0 diff own/config.h kfeat.json
  assert_has "$output" '0 of 4 probes differ'
  assert_has "$(cat kfeat_config.h)" '#define toy_free(p) kfree(p)'
}

@test "an error in a branch stops kfeat where it stops configure" {
  cp -r "$CASES/import/zfs" project
  sed -i 's/flush_work(NULL)/no_such_call()/' project/config/checks.m4
  import 0 zfs
  configure 1 --probes pack.toml
  assert_has "$stderr" 'is required'
}

@test "checks in Lustre's manner keep their flags, and see what was defined before them" {
  import 1 lustre
  assert_has "$stderr" enable_server=maybe
  configure 0 --probes pack.toml --with-o2ib=kernel
  assert_answers HAVE_LIST_H=yes HAVE_FILEATTR_H=no NEED_SYMBOL=yes HAVE_BUILT_IN_IB=no HAVE_IB=yes \
    HAVE_SEEN=yes HAVE_LATER=yes HAVE_STRICT=no HAVE_UNUSED=no HAVE_UNUSED_AGAIN=yes \
    IN_KERNEL_HAVE_OFED_OPCODE=yes HAVE_OFED_OPCODE=no
  assert_has "$(cat pack.toml)" 'header = "linux/list.h"' 'kconfig = "CONFIG_INFINIBAND"'
}

@test "only Lustre's OFED checks see an OFED, and the kernel's stack is asked beside it on request" {
  make_ofed ofed "$KERNEL"
  echo '#define ONLY_IN_OFED 1' >ofed/include/linux/only_in_ofed.h
  project_file configure.ac <<'END'
AC_INIT([toy], [1])
AC_ARG_ENABLE([multiple-lnds], [], [], [enable_multiple_lnds=no])
LB2_CHECK_LINUX_HEADER_SRC([linux/only_in_ofed.h])
LB2_OFED_TEST_SRC([only], [#include <linux/only_in_ofed.h>], [], [], [$EXTRA_OFED_INCLUDE])
LB2_OFED_TEST_SRC([both], [#include <linux/list.h>], [], [], [$EXTRA_OFED_INCLUDE])
LB2_CHECK_LINUX_HEADER_RESULT([linux/only_in_ofed.h], [AC_DEFINE(HAVE_ONLY_H, 1, [header])])
LB2_OFED_TEST_RESULTS([only], [only], [HAVE_OFED_ONLY])
LB2_OFED_TEST_RESULTS([both], [both], [HAVE_OFED_BOTH])
END
  import_project 0
  configure 0 --probes pack.toml --with-o2ib="$PWD/ofed"
  assert_answers HAVE_ONLY_H=no HAVE_OFED_ONLY=yes HAVE_OFED_BOTH=yes IN_KERNEL_HAVE_OFED_BOTH=no
  import_project 0 enable_multiple_lnds=yes
  configure 0 --probes pack.toml --with-o2ib="$PWD/ofed"
  assert_answers HAVE_OFED_ONLY=yes IN_KERNEL_HAVE_OFED_ONLY=no IN_KERNEL_HAVE_OFED_BOTH=yes
}

@test "checks in MLNX_OFED's manner are only parsed, in the frame that the project writes" {
  import 0 mlnx
  assert_has "$(cat pack.toml)" '# compat/config/cases.m4: TOY_CASES' 'char big[65536];'
  configure 0 --probes pack.toml
  assert_answers HAVE_BIG_FRAME=yes HAVE_WARNING=no HAVE_FILEATTR=no HAVE_KFREE_EXPORTED=yes
}

@test "checks in EFA's manner link, and those under a condition are listed, run or not" {
  import 1 efa
  assert_has "$output" 'config/checks.cmake:19: HAVE_PLAIN' 'config/checks.cmake:21: the check check_either' \
    'the condition at config/checks.cmake:18'
  configure 0 --probes pack.toml
  assert_answers HAVE_UNUSED=yes NO_UNUSED=no NO_HIDDEN=yes HAVE_FIRST=yes HAVE_GONE=no
  [ "$(grep -cE '(define|undef) (HAVE|NO|CHECK)_' kfeat_config.h)" -eq 5 ]
}

@test "a project's own wrapper is named on the command line" {
  import 2 wrapper
  assert_has "$stderr" 'no known checks' ZFS_LINUX_TEST_SRC LB2_LINUX_TEST_SRC MLNX_RDMA_TEST_CASE \
    add_compile_conftest --wrapper
  [ ! -e pack.toml ]
  import 0 wrapper --wrapper 'TRY_KERNEL(doc, prelude, code, yes, no)' --cflags=-Werror
  configure 0 --probes pack.toml
  assert_answers HAVE_MODULE=no HAVE_U8=yes HAVE_UNUSED=no
}
