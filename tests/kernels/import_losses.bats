#!/usr/bin/env bats
# kfeat import lists whatever it would otherwise lose. These tests need m4 or CMake, and no kernel.
# shellcheck disable=SC2154,SC2016  # bats sets output and stderr; the $ are the project's

load ../cli/lib/common
load ../cli/lib/import

@test "macros that reach the header without AC_DEFINE, or that steer the kernel's, are listed" {
  project_file configure.ac <<'END'
AC_INIT([toy], [1])
AC_CHECK_HEADERS([unistd.h])
if test -n "$quiet"; then
  AC_DEFINE([TOY_QUIET])dnl
fi
LB_LINUX_TRY_COMPILE([], [kfree(0);], [AC_DEFINE([HAVE_FREE])])dnl
AH_BOTTOM([#ifndef HAVE_FREE
#define NEED_FREE 1
#endif])
AH_TOP([#define TOY_PLAIN 1])
AH_TEMPLATE([HAVE_UNSEEN], [defined elsewhere])
AC_DEFUN([STRICT], [make KCFLAGS=-Wshadow])
STRICT([int a;], [HAVE_STRICT])
AC_DEFINE([DEBUG])
LB_LINUX_TRY_COMPILE([], [pr_debug("a");], [AC_DEFINE([HAVE_TALK])])
END
  import_project 1 --json --wrapper 'STRICT(code, macro)'
  assert_probes HAVE_FREE
  jq -e '[.not_converted[] | "\(.place) \(.macro)"] == (["13 HAVE_STRICT", "15 HAVE_TALK",
    "7 NEED_FREE", "11 HAVE_UNSEEN"] | map("configure.ac:" + .))
    and (.other_macros | index("TOY_QUIET") and index("TOY_PLAIN"))' <<<"$output"
  assert_has "$output" "the kernel's headers read DEBUG" '-Wshadow, which --cflags lacks'
}

@test "the tools that import runs keep their temporary files in kfeat's own folder" {
  project_file configure.ac <<END
AC_INIT([toy], [1])
m4_esyscmd([mktemp >>$PWD/made])
LB_CHECK_EXPORT([kfree], [], [AC_DEFINE([HAVE_FREE])])
END
  mkdir tmp
  TMPDIR=$PWD/tmp import_project 0
  assert_has "$(<made)" "$PWD/tmp/"
  [ -z "$(ls -A tmp)" ]
}

@test "CMake's templates, errors and early returns are listed, with a trace as old as 3.22 too" {
  project_file CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.10)
project(toy NONE)
function(try_kernel code name)
  file(WRITE ${CMAKE_BINARY_DIR}/test.c "int main(void) { ${code}; return 0; }\n")
endfunction()
macro(pass_on)
  try_kernel(${NOTHING} ${ARGN})
endmacro()
if(CMAKE_HOST_UNIX)
  add_subdirectory(sub)
endif()
pass_on("kfree(0)" HAVE_FREE)
if(NOT HAVE_FREE)
  set(NEED_FREE 1)
  message(FATAL_ERROR "too old")
endif()
configure_file(config.h.in config.h)
if(HAVE_FREE)
  return()
endif()
try_kernel("vfree(0)" HAVE_LATE)
END
  project_file sub/CMakeLists.txt <<<'try_kernel("kvfree(0)" HAVE_SUB)'
  printf '#cmakedefine %s 1\n' HAVE_FREE NEED_FREE TOY_OPTION >project/config.h.in
  mkdir old
  cat >old/cmake <<END
#!/bin/bash
$(command -v cmake) "\$@" || exit
for word; do
  [[ \$word != --trace-redirect=* ]] || sed -i 's/"global_frame":[0-9]*,//' "\${word#*=}"
done
END
  chmod +x old/cmake
  for path in "$PATH" "$PWD/old:$PATH"; do
    PATH=$path import_project 1 --wrapper 'try_kernel(code, macro)' --json
    assert_probes HAVE_FREE
    jq -e '[.not_converted[] | "\(.place) \(.macro // .what)"] == ["sub/CMakeLists.txt:1 HAVE_SUB",
      "CMakeLists.txt:17 NEED_FREE", "CMakeLists.txt:21 HAVE_LATE",
      "CMakeLists.txt:15 the error after a check"] and .other_macros == ["TOY_OPTION"]' <<<"$output"
  done
}
