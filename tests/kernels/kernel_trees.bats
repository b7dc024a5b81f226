#!/usr/bin/env bats
# The real Kbuild runs in each layout of a tree. tests/cli has how the trees are found.

load ../cli/lib/common
load ../cli/lib/layouts

setup() {
  common_setup
  halves_pack
}

@test "Kbuild works in a single tree, as RHEL and Arch have it" {
  single_tree tree
  assert_target "$PWD/tree" --with-linux ./tree
}

@test "Kbuild works from SUSE's objects, Ubuntu's folder of links, and a source built with O=" {
  mirror "$K61_COMMON" source
  object_half source-obj/x86_64/default ../../../source
  assert_target "$PWD/source-obj/x86_64/default" --with-linux ./source-obj/x86_64/default

  mirror "$K61" generic
  cp -rsn "$PWD"/source/{include,arch} generic
  ln -sf ../source/Makefile generic/Makefile
  assert_target "$PWD/generic" --with-linux ./generic

  object_half out "$PWD/source"
  assert_target "$PWD/out" --with-linux ./source --with-linux-obj ./out
}
