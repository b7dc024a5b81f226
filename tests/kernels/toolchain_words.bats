#!/usr/bin/env bats
# The real Kbuild takes the words that kfeat and the exported script give it.
# shellcheck disable=SC2016,SC2154  # make expands the variables; bats sets output and stderr

load ../cli/lib/common
load ../cli/lib/export

setup() {
  common_setup
  echo 'MARK.value = "MARK"' >pack.toml
}

@test "an outer make's words count, unless kfeat is given its own, and only the toolchain's are recorded" {
  export_packs ./pack.toml
  both_under_make ARGS="--with-linux $K61" CC="gcc -DMARK='1 + 1'" KERNELRELEASE=other M=/nowhere
  assert_answers MARK=2
  [ "$(jq -c '.target.make | keys' kfeat.json)" = '["CC"]' ]
  both_under_make ARGS="--with-linux $K61 CC=gcc" CC=false CFLAGS_MODULE=-DMARK=3
  assert_answers MARK=3
  [ "$(jq -r '.target.make_args | join(" ")' kfeat.json)" = "-C $K61 CC=gcc" ]
  [ "$(sh -c '. ./kfeat.sh; eval "set -- $KFEAT_MAKE_ARGS"; echo "$3"')" = CC=gcc ]
}

@test "O= and KBUILD_OUTPUT= name the object tree, as words and as Yocto and Nix pass them" {
  own_objects
  export_packs ./pack.toml
  assert_same_outputs --with-linux "$K61_COMMON" O=objects
  [ "$(jq -r '.target.make_args | join(" ")' kfeat.json)" = "-C $K61_COMMON O=$PWD/objects" ]
  mv kfeat.mk expected.mk
  both_under_make ARGS="--with-linux $K61_COMMON" 'O=$(buildRoot)' KBUILD_OUTPUT="$PWD/objects"
  cmp kfeat.mk expected.mk
  KBUILD_OUTPUT=$PWD/objects assert_same_outputs --with-linux "$K61_COMMON"
  cmp kfeat.mk expected.mk
  assert_same_failure 2 --with-linux "$K61_COMMON" --with-linux-obj "$K61" O=objects
  assert_has "$stderr" contradicts
}

@test "the tools of Debian's own trees, of which one is a script, get no such notice" {
  export_packs ./pack.toml
  kfeat 0 configure --probes ./pack.toml --with-linux "$K612"
  [ -z "$stderr" ]
  script 0 --with-linux "$K612"
  [ -z "$stderr" ]
}
