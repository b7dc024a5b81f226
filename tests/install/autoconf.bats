#!/usr/bin/env bats
# examples/autoconf, with the installed kfeat.m4.

load ../cli/lib/common
load ../cli/lib/ofed
load prefix

setup() {
  common_setup
  PATH=$PREFIX/bin:$PATH
  local generated=$BATS_FILE_TMPDIR/source
  if [ ! -d "$generated" ]; then
    cp -r "$ROOT/examples/autoconf" "$generated"
    ACLOCAL_PATH=$PREFIX/share/aclocal autoreconf -Wall -Werror "$generated"
  fi
  cp -a "$generated" source
}

@test "a module configured by Autoconf gets the OFED's flags and symbols" {
  make_ofed "$PWD/ofed" "$K61"
  mkdir build && cd build
  ../source/configure --with-linux="$K61_COMMON" --with-linux-obj="$K61" --with-o2ib=../ofed
  assert_has "$(<config.h)" '#define PACKAGE_NAME "reject"' '#define HAVE_RDMA_REJECT_REASON 1'
  grep -x 'OFED_CPPFLAGS = .*-I/.*/ofed/include .*compat-2.6.h.*' Makefile
  grep -x 'OFED_SYMVERS = /.*/ofed/Module.symvers' Makefile
  make
  [[ $(imported_crc reject rdma_reject) == 0x0fed* ]]
}

@test "config.h follows a pack without autoreconf, and keeps its time while nothing changes" {
  cd source
  printf '%s\n' '[HAVE_LATER]' 'function = "no_such_call"' 'fallback = "#define LATER 7"' >>probes.toml
  ./configure --with-linux="$R61"
  assert_has "$(<config.h)" '/* #undef HAVE_LATER */' '#define LATER 7'
  cp -p config.h before.h
  ./config.status
  cmp config.h before.h
  [ ! config.h -nt before.h ]
  ./config.status config.h
  assert_has "$(cpp -dM config.h)" '#define HAVE_RDMA_REJECT_REASON 1' '#define LATER 7'
}

@test "configure sees the gate's answer as a shell variable" {
  run -1 source/configure --with-linux="$K61" --without-o2ib
  assert_has "$output" "this module needs an RDMA stack"
}

@test "a broken compiler stops configure with kfeat's status, and leaves no config.h" {
  run -3 source/configure --with-linux="$K61" KFEAT_FLAGS="CC='no-such-cc -m64'"
  assert_has "$output" no-such-cc "kfeat configure failed"
  [ ! -e config.h ]
}

@test "config.h compiles when a false condition has passed over KFEAT_CONFIGURE" {
  mkdir optional && cd optional
  cp "$ROOT/packaging/kfeat.m4" acinclude.m4
  printf '%s\n' 'AC_INIT([toy], [1])' 'AC_CONFIG_HEADERS([config.h])' \
    'AS_IF([false], [KFEAT_CONFIGURE([net])])' AC_OUTPUT >configure.ac
  autoreconf
  ./configure
  cpp -dM config.h >macros
  assert_has "$(<macros)" '#define PACKAGE_NAME "toy"'
}
