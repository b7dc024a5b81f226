#!/usr/bin/env bats
# Where a cell builds, with which words, and what becomes of its modules. They cannot be verified on
# the tiny kernel; tests/kernels/matrix.bats does that.
# shellcheck disable=SC2154,SC2016  # bats sets output; the cell's shell expands $PWD

load lib/common
load lib/tiny
load lib/matrix

setup() {
  common_setup
  mkdir project
  cd project || return
  matrix_pack
  tiny_driver drv
}

# builder NAME COMMAND [TREE [LINE...]]: prints a [[target]] that builds.
builder() { target "$1" "${3:-$KOLD}" 'no-symvers = true' "build = '$2'" "${@:4}"; }

checksums() { find "$BATS_TEST_TMPDIR/." -path '*/project/*' -type f -exec cksum {} + | sort; }

@test "a cell builds in a copy, though the driver looks like an OFED or is named by its whole path" {
  mkdir -p drv/include/rdma
  touch drv/include/rdma/rdma_cm.h
  echo mine >drv/m.ko
  { builder relative 'make -C {linux} M=$PWD/drv modules'
    builder absolute "make -C {linux} M=$PWD/drv modules"; } >m.toml
  local before
  before=$(checksums)
  assert_has "$before" drv/m.ko
  kfeat 0 matrix m.toml -o ../out
  [ "$(jq -c '[.cells[].modules[]]' ../out/matrix.json)" = '["drv/m.ko","drv/m.ko"]' ]
  [ "$(checksums)" = "$before" ]
}

@test "a build that leaves no module fails, though the project holds an old one" {
  echo old >drv/m.ko
  builder old 'mkdir folder.ko' >m.toml
  kfeat 1 matrix m.toml -o out
  assert_has "$output" 'build failed' 'the build left no module'
}

@test "a matrix file in ci/ builds the folder above it" {
  mkdir ci
  mv pack.toml ci
  tiny_driver .
  printf 'all:\n\t$(MAKE) -C $(KDIR) M=$(CURDIR)/drv modules\n' >Makefile
  { builder by-make 'make -C .. KDIR={linux}'
    builder by-m 'make -C {linux} M=$PWD/.. modules'
    builder fails 'echo bad >>../drv/m.c; make -C .. KDIR={linux}'; } >ci/m.toml
  local before
  before=$(checksums)
  kfeat 1 matrix ci/m.toml -o ../out
  [ "$(checksums)" = "$before" ]
  cd ..
  [ "$(cells out)" = "by-make=ok by-m=ok fails=failed" ]
  [ "$(find out -name '*.ko' | sort | xargs)" = 'out/cells/by-m/modules/m.ko out/cells/by-make/modules/drv/m.ko' ]
  assert_has "$(cell out fails .message)" ': ../drv/m.c:3:'
  assert_has "$(<out/cells/fails/log.txt)" "Entering directory '../'"
}

@test "the O= that kfeat chose for the probes reaches the build" {
  cp -r "$KOLD" ../objects
  rm ../objects/Makefile
  builder old 'make -C {linux} M=$PWD/drv modules' "$KOLD_COMMON" 'linux-obj = "../objects"' >m.toml
  kfeat 0 matrix m.toml -o out
  [ "$(cell out old '.modules[]')" = drv/m.ko ]
}

@test "the compiler that kfeat chose for a kernel built with Clang reaches the build" {
  tiny_kernel ../linux-1-clang 6.1.0-1-clang
  echo CONFIG_CC_IS_CLANG=y | tee -a ../linux-1-clang/.config >>../linux-1-clang/include/config/auto.conf
  echo '#define CONFIG_CC_IS_CLANG 1' >>../linux-1-clang/include/generated/autoconf.h
  mkdir ../bin
  printf '#!/bin/sh\nexec gcc "$@"\n' >../bin/clang
  chmod +x ../bin/clang
  printf 'all:\n\t@echo by $(CC)\n\ttouch m.ko\n' >Makefile
  builder old make ../linux-1-clang >m.toml
  PATH=$PWD/../bin:$PATH kfeat 0 matrix m.toml -o out
  grep -qx 'by clang' out/cells/old/log.txt
}
