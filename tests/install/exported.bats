#!/usr/bin/env bats
# KFEAT_CONFIGURE and kfeat_configure() in a project that carries them, and the exported script.
# shellcheck disable=SC2016  # configure, make and CMake expand the variables

load ../cli/lib/common
load ../cli/lib/tiny

setup() {
  common_setup
  mkdir -p source/{tools,m4}
  cp "$ROOT/packaging/kfeat.m4" source/m4
  cp "$ROOT/packaging/kfeat-configure.cmake" source
  echo '#define LOCAL 1' >source/local.h
  printf '%s\n' '[HAVE_FS]' 'header = "linux/fs.h"' '[HAVE_NONE]' 'header = "linux/none.h"' \
    '[HAVE_LOCAL]' "prelude = '#include \"local.h\"'" 'code = "(void)LOCAL;"' >source/probes.toml
}

# export_to FOLDER [ARGS...]: the script has no execute bit, as after a patch or a zip file.
export_to() {
  kfeat 0 export --probes source/probes.toml -o "$@"
  chmod -x "$1/kfeat-configure"
}

# autoconf_project LINE...
autoconf_project() {
  printf '%s\n' 'AC_INIT([demo], [1])' 'AC_CONFIG_AUX_DIR([tools])' 'AC_CONFIG_MACRO_DIR([m4])' \
    'AC_CONFIG_HEADERS([config.h])' "$@" AC_OUTPUT >source/configure.ac
  (cd source && autoreconf -i -Wall -Werror 2>&1)
}

# cmake_project ARGUMENTS: for kfeat_configure(), in a folder whose name has a space.
cmake_project() {
  printf '%s\n' 'cmake_minimum_required(VERSION 3.20)' 'project(demo LANGUAGES NONE)' \
    'include(kfeat-configure.cmake)' 'if(NOT NO_MODULES)' "kfeat_configure(features $1)" 'endif()' \
    'message(STATUS "fs=${HAVE_FS}, none=${HAVE_NONE}.")' >source/CMakeLists.txt
  mv source 'the source'
}

generate() { cmake -S 'the source' -B 'the build' -DKFEAT_WITH_LINUX="$KERNEL" -DKFEAT_EXECUTABLE=no "$@"; }

# CMake folds the lines of a message.
assert_said() { assert_has "$(tr -s ' \n' ' ' <<<"$output")" "$@"; }

@test "an Automake project needs no kernel without its modules, and its tarball needs no kfeat with them" {
  export_to source/tools
  printf '%s\n' 'check-local:' $'\tcpp config.h >/dev/null' >source/Makefile.am
  autoconf_project 'AM_INIT_AUTOMAKE([foreign])' 'AC_ARG_ENABLE([modules])' \
    'AS_IF([test "x$enable_modules" != xno], [KFEAT_CONFIGURE([probes.toml])])' 'AC_CONFIG_FILES([Makefile])'
  mkdir build && cd build
  ../source/configure --disable-modules --with-linux=/nowhere KFEAT=no
  ./config.status
  make distcheck DISTCHECK_CONFIGURE_FLAGS=--disable-modules
  [ ! -e kfeat_config.h ]

  tar xf demo-1.tar.gz && cd demo-1
  ./configure --with-linux="$KERNEL" KFEAT=no
  assert_has "$(<config.h)" '#define HAVE_FS 1' '/* #undef HAVE_NONE */'
  make distclean
  [ -f tools/kfeat-configure ]
}

@test "a project with its own --with-linux passes what it made of it, and later checks see the answers" {
  export_to source --prefix OTHER_
  autoconf_project 'AC_ARG_WITH([linux], [AS_HELP_STRING([--with-linux=NAME], [ours])])' \
    'if test "$with_linux" != no; then' 'KFEAT_CONFIGURE([probes.toml], [--with-linux "$TREE"])' 'fi' \
    'echo "fs=$HAVE_FS, none=$HAVE_NONE."; cat confdefs.h'
  mv source 'the source'
  mkdir 'the build' && cd 'the build'
  run -0 '../the source/configure' --help
  assert_has "$output" --with-linux=NAME --with-linux-obj=DIR --with-o2ib=STACK
  assert_lacks "$output" --with-linux=DIR
  run -0 '../the source/configure' --with-linux=nickname TREE="$KERNEL" KFEAT=no
  assert_has "$output" 'fs=y, none=.' '#define HAVE_FS 1' '#define HAVE_LOCAL 1'
  assert_lacks "$output" '#define HAVE_NONE' '#define KFEAT_CONFIG_H'
  '../the source/configure' --without-linux
  assert_lacks "$(cpp -dM config.h)" HAVE_FS
}

@test "configure never runs a script that would give other answers than kfeat" {
  export_to source/tools
  autoconf_project 'KFEAT_CONFIGURE([probes.toml $MORE])'
  cd source
  run -2 ./configure KFEAT=no MORE=net
  assert_has "$output" 'tools/kfeat-configure is out of date, or was exported from other packs than probes.toml net'
  run -2 ./configure KFEAT=no MORE=absent.toml
  run -2 ./configure KFEAT=no KFEAT_FLAGS=--no-cache
  assert_has "$output" 'refuses its arguments' 'no option --no-cache'
  echo 'with-o2ib = false' >kfeat.toml
  run -2 ./configure KFEAT=no
  assert_has "$output" 'does not read the target'
  rm kfeat.toml
  echo >local.h
  run -2 ./configure KFEAT=no
  run -0 ./configure KFEAT="$KFEAT" --with-linux="$KERNEL"
  assert_has "$output" 'is out of date' 'is run in its place'
  assert_has "$(<config.h)" '/* #undef HAVE_LOCAL */'
}

@test "a CMake project that carries the function and the script needs no kfeat" {
  export_to source --prefix OTHER_
  cmake_project 'PROBES probes.toml ARGS --used-by .'
  run -0 generate -DNO_MODULES=ON -DKFEAT_WITH_LINUX=/nowhere
  assert_has "$output" 'fs=, none=.'
  run -0 generate -DNO_MODULES=OFF
  assert_has "$output" 'fs=1, none=.'
  cmake --build 'the build'
  rm 'the source/probes.toml'
  generate -DKFEAT_EXECUTABLE="$KFEAT"
  [ -e 'the build/features/kfeat.json' ]
  cmake --build 'the build'
}

@test "CMake never runs a script that would give other answers than kfeat" {
  export_to source
  cmake_project 'PROBES probes.toml ${MORE}'
  run -1 generate -DMORE=net
  assert_said 'was exported from other packs than probes.toml net'
  run -1 generate -DMORE=absent.toml
  run -1 generate -DMORE= -DKFEAT_FLAGS=--no-cache
  assert_said 'refuses its arguments' 'no option --no-cache'
  generate -DKFEAT_FLAGS=
  echo >'the source/local.h'
  run ! cmake --build 'the build'
  assert_said 'is out of date'
  run -0 generate -DKFEAT_EXECUTABLE="$KFEAT"
  assert_said 'is run in its place'
  grep -x 'unset(HAVE_LOCAL)' 'the build/features/kfeat.cmake'
}

@test "where there is a kfeat, both see a use that is newer than a script exported with --used-by" {
  echo 'int a = HAVE_FS;' >source/a.c
  export_to source --used-by source
  echo 'int b = HAVE_LOCAL;' >>source/a.c
  autoconf_project 'KFEAT_CONFIGURE([probes.toml], [--used-by "$srcdir"])'
  source/configure --with-linux="$KERNEL" KFEAT=no
  assert_has "$(<config.h)" '#define HAVE_FS 1'
  source/configure --with-linux="$KERNEL" KFEAT="$KFEAT"
  assert_has "$(<config.h)" '#define HAVE_LOCAL 1'
  cmake_project 'PROBES probes.toml ARGS --used-by .'
  generate -DKFEAT_EXECUTABLE="$KFEAT"
  grep -x 'set(HAVE_LOCAL 1)' 'the build/features/kfeat.cmake'
}
