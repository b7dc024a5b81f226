#!/usr/bin/env bats
# kfeat import converts an Autoconf check exactly, or lists it with its file and line.
# shellcheck disable=SC2154,SC2016  # bats sets output and stderr; the $ are the project's

load lib/common
load lib/import

@test "a C file that is written in steps is read whole, unless a step cannot be seen" {
  project_file configure.ac <<'END'
AC_INIT([toy], [1])
AC_DEFUN([TWO_STEPS], [
cat >test.c <<EOF
#include <linux/slab.h>
EOF
$3
cat >>test.c <<EOF
int main(void) { $1; return 0; }
EOF
])
AC_DEFUN([PLAIN], [TWO_STEPS([$1])])
AC_DEFUN([SOMETIMES], [TWO_STEPS([$1], [], [test -n "$extra" && cat extra.h >>test.c])])
PLAIN([kfree(0)], [HAVE_WHOLE])
SOMETIMES([kfree(0)], [HAVE_PART])
AC_DEFUN([ECHOED], [cp frame.c test.c; echo "int main(void) { $1; }" >>test.c])
ECHOED([kfree(0)], [HAVE_ECHOED])
END
  import_project 1 --wrapper 'PLAIN(code, macro)' --wrapper 'SOMETIMES(code, macro)' \
    --wrapper 'ECHOED(code, macro)'
  assert_probes HAVE_WHOLE
  assert_has "$(probe HAVE_WHOLE)" linux/slab.h 'kfree(0)'
  assert_has "$output" 'configure.ac:14: HAVE_PART' 'written under a condition' \
    'configure.ac:16: HAVE_ECHOED' 'its C is written by no here-document'
}

@test "a wrapper sees earlier answers only if its file has confdefs.h" {
  project_file configure.ac <<'END'
AC_INIT([toy], [1])
AC_DEFUN([BLIND], [cat >test.c <<EOF
$1
EOF
])
AC_DEFUN([SEEING], [cat confdefs.h - >test.c <<EOF
$1
EOF
])
BLIND([int a;], [HAVE_FIRST])
BLIND([int b = HAVE_FIRST;], [HAVE_BLIND])
SEEING([int b = HAVE_FIRST;], [HAVE_SEEING])
END
  import_project 0 --wrapper 'BLIND(prelude, macro)' --wrapper 'SEEING(prelude, macro)'
  assert_probes HAVE_FIRST HAVE_BLIND HAVE_SEEING
  assert_lacks "$(probe HAVE_BLIND)" sees
  assert_has "$(probe HAVE_SEEING)" 'sees = ["HAVE_FIRST"]'
}

@test "a wrapper may be an m4_define, and what its own body defines is listed" {
  project_file configure.ac <<'END'
AC_INIT([toy], [1])
m4_define([TRY], [cat >test.c <<EOF
#include <linux/slab.h>
int main(void) { $2; return 0; }
EOF
if make; then AC_DEFINE([HAVE_$1_TOO]) $3; fi])
TRY([FREE], [kfree(0)], [AC_DEFINE([HAVE_FREE])])
END
  import_project 1 --wrapper 'TRY(_, code, yes)'
  assert_probes HAVE_FREE
  assert_has "$(probe HAVE_FREE)" linux/slab.h
  assert_has "$output" "configure.ac:7: HAVE_FREE_TOO: it is defined in the wrapper's own body"
}

@test "a macro's value is expanded as Autoconf expands it" {
  project_file configure.ac <<'END'
AC_INIT([toy], [1])
m4_define([TOY_WIDTH], [64])
LB_CHECK_EXPORT([kfree], [], [AC_DEFINE([WIDTH], [TOY_WIDTH]) AC_DEFINE([WORD], [[TOY_WIDTH]])])
END
  import_project 0
  assert_has "$(cat pack.toml)" '"#define WIDTH 64"' '"#define WORD TOY_WIDTH"'
}

@test "of two copies of a macro, the one in the folder that the project names is read" {
  for folder in attic m4 old; do
    project_file "$folder/checks.m4" <<<"AC_DEFUN([TOY], [LB_CHECK_EXPORT([in_$folder], [], [AC_DEFINE([HAVE_IT])])])"
  done
  project_file configure.ac <<<$'AC_INIT([toy], [1])\nTOY'
  import_project 2
  assert_has "$stderr" 'attic/checks.m4 and m4/checks.m4 both define TOY' AC_CONFIG_MACRO_DIR
  echo 'AC_CONFIG_MACRO_DIR([m4])' >>project/configure.ac
  import_project 0
  assert_has "$(probe HAVE_IT)" 'exported = "in_m4"'
  assert_has "$stderr" 'attic/ are not read' 'old/ are not read'
}

@test "a source that a shell condition chooses is listed, until a variable decides it" {
  project_file configure.ac <<'END'
AC_INIT([toy], [1])
if test "$wide" = yes; then
  LB2_LINUX_TEST_SRC([size], [], [long wide_one;])
else
  LB2_LINUX_TEST_SRC([size], [], [int narrow_one;])
fi
LB2_LINUX_TEST_RESULT([size], [AC_DEFINE([HAVE_SIZE])])
END
  import_project 1
  assert_has "$output" 'configure.ac:7: HAVE_SIZE' 'written only if' 'test "$wide" = yes'
  import_project 0 wide=yes
  assert_has "$(probe HAVE_SIZE)" wide_one
}

@test "a licence twin has the licence that META names" {
  project_file configure.ac <<'END'
AC_INIT([toy], [1])
ZFS_LINUX_TEST_SRC([flush], [], [flush();], [], [ZFS_META_LICENSE])
ZFS_LINUX_TEST_RESULT([flush_license], [AC_DEFINE([HAVE_FLUSH])])
END
  import_project 1
  assert_has "$output" 'configure.ac:3: HAVE_FLUSH' 'its C needs $ZFS_META_LICENSE'
  project_file META <<<'License:  CDDL'
  import_project 0
  assert_has "$(cat pack.toml)" 'gpl = false'
  project_file META <<<'License:  GPL'
  import_project 0
  assert_lacks "$(cat pack.toml)" 'gpl = false'
}

@test "the project's own default for a variable comes before the usual one" {
  project_file configure.ac <<'END'
AC_INIT([toy], [1])
AC_ARG_ENABLE([server], [], [], [enable_server=no])
AS_IF([test "x$enable_server" != xno],
  [LB_CHECK_EXPORT([kfree], [], [AC_DEFINE([HAVE_SERVER])])],
  [LB_CHECK_EXPORT([vfree], [], [AC_DEFINE([HAVE_CLIENT])])])
END
  import_project 1
  assert_probes HAVE_CLIENT
  assert_has "$output" 'configure.ac:4: HAVE_SERVER: configure gets there only if'
  assert_has "$stderr" enable_server=no
}

@test "a macro that comes of a search in the kernel is listed, unlike one of a cached result" {
  project_file configure.ac <<'END'
AC_INIT([toy], [1])
LB_CHECK_COMPILE([if so], [so], [], [int a;])
AS_IF([test "x$lb_cv_compile_so" = xyes], [AC_DEFINE([HAVE_CACHED])])
AS_IF([grep -q kfree $LINUX/include/linux/slab.h], [AC_DEFINE([HAVE_FOUND])])
count=$(grep -c kfree $LINUX/include/linux/slab.h)
AC_DEFINE_UNQUOTED([COUNT], [$count])
count=$(nproc)
AS_IF([test "x$enable_debug" = xyes && test $count = 1], [AC_DEFINE([TOY_DEBUG])])
END
  import_project 1 --json
  jq -e '[.not_converted[] | "\(.place) \(.macro)"] ==
    ["configure.ac:4 HAVE_FOUND", "configure.ac:6 COUNT"]
    and (.other_macros | index("TOY_DEBUG"))' <<<"$output"
  assert_probes HAVE_CACHED
}

@test "macros beside configure.ac are read, and a check that is never expanded is listed" {
  project_file checks.m4 <<'END'
AC_DEFUN([TOY_USED], [LB_CHECK_EXPORT([kfree], [], [AC_DEFINE([HAVE_USED])])])
dnl TOY_OTHER is named here, and called nowhere.
AC_DEFUN([TOY_OTHER], [
  dnl TOY_USED is not called here either.
  LB_CHECK_EXPORT([vfree], [], [AC_DEFINE([HAVE_OTHER])])])
END
  import_project 0
  assert_probes HAVE_USED HAVE_OTHER
  project_file configure.ac <<<$'AC_INIT([toy], [1])\nTOY_USED'
  import_project 1
  assert_probes HAVE_USED
  assert_has "$output" 'checks.m4:5: the check LB_CHECK_EXPORT: m4 never expanded it'
}

@test "flags that are saved and restored reach one check, and unnamed checks have their own lines" {
  project_file configure.ac <<'END'
AC_INIT([toy], [1])
AC_DEFUN([TOY], [
  tmp_flags="$EXTRA_KCFLAGS"
  EXTRA_KCFLAGS="-Wshadow"
  LB_LINUX_TRY_COMPILE([], [int a;], [AC_DEFINE([HAVE_STRICT])])
  EXTRA_KCFLAGS="$tmp_flags"
  LB_LINUX_TRY_COMPILE([], [int b;], [AC_DEFINE([HAVE_LAX])])
  LB_LINUX_TRY_COMPILE([], [int $name;], [AC_DEFINE([HAVE_UNKNOWN])])
])
TOY
END
  import_project 1
  assert_probes HAVE_STRICT HAVE_LAX
  assert_has "$(probe HAVE_STRICT)" 'cflags = ["-Wshadow"]'
  assert_lacks "$(probe HAVE_LAX)" cflags
  assert_has "$(cat pack.toml)" $'# configure.ac: TOY\n[HAVE_STRICT]'
  assert_has "$output" 'the check at configure.ac:8 cannot be asked'
}

@test "a macro may define another, and a check may share its name with an export" {
  project_file checks.m4 <<'END'
AC_DEFUN([TOY_DEFINE], [
  AC_DEFUN([TOY_CALLED], [
    ZFS_LINUX_TEST_SRC([kfree], [], [kfree(0);])
    ZFS_CHECK_SYMBOL_EXPORT([kfree], [], [AC_DEFINE([HAVE_EXPORT])])
    ZFS_LINUX_TEST_RESULT([kfree], [AC_DEFINE([HAVE_CALL])])])
  AC_DEFUN([TOY_IDLE], [ZFS_CHECK_SYMBOL_EXPORT([vfree], [], [AC_DEFINE([HAVE_IDLE])])])
])
END
  project_file configure.ac <<<$'AC_INIT([toy], [1])\nTOY_DEFINE\nTOY_CALLED'
  import_project 1 --json
  jq -e '[.not_converted[].place] == ["checks.m4:6"]' <<<"$output"
  assert_has "$(probe HAVE_EXPORT)" 'exported = "kfree"'
  assert_has "$(probe HAVE_CALL)" 'code = "kfree(0);"'
}

@test "a Lustre result that needs the .ko is listed, since the rest of its batch decides that" {
  project_file configure.ac <<'END'
AC_INIT([toy], [1])
LB2_LINUX_TEST_SRC([free], [], [kfree(0);])
LB2_LINUX_TEST_RESULT([free], [AC_DEFINE([HAVE_OBJECT])])
LB2_LINUX_TEST_RESULT([free], [AC_DEFINE([HAVE_MODULE])], [], [module])
LB2_OFED_TEST_SRC([map], [], [map();])
LB2_OFED_TEST_RESULTS([map], [map], [HAVE_OFED_MAP], [module])
END
  import_project 1
  assert_probes HAVE_OBJECT
  assert_has "$output" 'configure.ac:4: HAVE_MODULE' 'only if every check of its batch compiles' \
    'configure.ac:6: IN_KERNEL_HAVE_OFED_MAP'
}
