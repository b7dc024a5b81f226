#!/usr/bin/env bats
# A matrix that builds with the real Kbuild, and verifies.
# shellcheck disable=SC2016  # the cell's shell expands $PWD

load ../cli/lib/common
load ../cli/lib/matrix

@test "a module that is built above the matrix file's folder is verified" {
  tiny_driver project
  mkdir project/ci
  echo 'HAVE_LIST.type = "struct list_head"' >project/ci/pack.toml
  { target own "$K61" 'build = "make -C {linux} M=$PWD/.. modules"'
    target other "$K61" "build = 'make -C $K612 M=\$PWD/.. modules'"; } >project/ci/m.toml
  kfeat 1 matrix project/ci/m.toml -o out
  [ "$(cells out)" = "own=ok other=failed" ]
  grep -qx 'm.ko will load' out/cells/own/log.txt
  assert_has "$(cell out other .message)" 'm.ko will not load'
  [ -f out/cells/own/modules/m.ko ]
  [ ! -e project/m.o ]
}
