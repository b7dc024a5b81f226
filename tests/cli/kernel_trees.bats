#!/usr/bin/env bats
# Each distribution's layout of a kernel tree, made of links to the tiny one, and trees that are not ready.
# shellcheck disable=SC2154  # bats sets stderr

load lib/common
load lib/tiny
load lib/layouts
load lib/either

setup() {
  common_setup
  export KFEAT_ROOT=$PWD/root
  SRC=$KFEAT_ROOT/usr/src
  mkdir -p "$SRC"
  halves_pack
}

@test "RHEL's kernel-devel is found with no /lib/modules, by release and by default" {
  single_tree "$SRC/kernels/$ROLD"
  assert_target "$SRC/kernels/$ROLD" --with-linux "$ROLD"
  assert_target "$SRC/kernels/$ROLD"
  [ "$(uname -r)" = "$ROLD" ] || assert_has "$stderr" "using the newest installed, $ROLD"
}

@test "Arch's tree is found under /usr/lib/modules, by release and by its modules folder" {
  local modules=$KFEAT_ROOT/usr/lib/modules/$ROLD
  single_tree "$modules/build"
  assert_target "$modules/build" --with-linux "$ROLD"
  assert_target "$modules/build" --with-linux "$modules"
}

@test "SUSE's objects are found from the release or the source, unless two flavours share it" {
  local source=$SRC/linux-6.1.0-59 objects=$SRC/linux-6.1.0-59-obj/x86_64
  mirror "$KOLD_COMMON" "$source"
  object_half "$objects/default" ../../../linux-6.1.0-59
  assert_target "$objects/default" --with-linux "$ROLD"
  assert_target "$objects/default" --with-linux "$source"
  object_half "$objects/rt" ../../../linux-6.1.0-59
  kfeat 2 configure --probes ./pack.toml --with-linux "$source"
  assert_has "$stderr" --with-linux-obj "$objects/default" "$objects/rt"
}

@test "Ubuntu's flavour folder of links is found from the release or the shared half" {
  local shared=$SRC/linux-headers-6.1.0-59 flavour=$SRC/linux-headers-6.1.0-59-generic
  mirror "$KOLD_COMMON" "$shared"
  mirror "$KOLD" "$flavour"
  cp -rsn "$shared"/{include,arch} "$flavour"
  ln -sf ../linux-headers-6.1.0-59/Makefile "$flavour/Makefile"
  assert_target "$flavour" --with-linux "$ROLD"
  assert_target "$flavour" --with-linux "$shared"
}

@test "Debian's common half leads to its flavour" {
  mkdir -p "$KFEAT_ROOT/lib/modules/$ROLD"
  ln -s "$KOLD" "$KFEAT_ROOT/lib/modules/$ROLD/build"
  ln -s "$KOLD_COMMON" "$SRC"
  assert_target "$KOLD" --with-linux "$KOLD_COMMON"
}

@test "a source tree built with O= takes --with-linux-obj, and no other source does" {
  mirror "$KOLD_COMMON" source
  object_half "$PWD/out" "$PWD/source"
  assert_target "$PWD/out" --with-linux ./source --with-linux-obj ./out
  kfeat 2 configure --probes ./pack.toml --with-linux "$KNEW_COMMON" --with-linux-obj ./out
  assert_has "$stderr" "was built from $PWD/source"
  kfeat 3 configure --probes ./pack.toml --with-linux ./source
  assert_has "$stderr" 'source with no .config' --with-linux-obj
}

@test "a tree that is not ready is refused with its own cause" {
  object_half tree "$KOLD_COMMON"
  rm tree/Module.symvers
  kfeat 3 configure --probes ./pack.toml --with-linux ./tree
  assert_has "$stderr" 'tree/Module.symvers is missing' --no-symvers
  object_half lone "$PWD/absent"
  kfeat 3 configure --probes ./pack.toml --with-linux ./lone
  assert_has "$stderr" "$PWD/absent/Makefile"
  rm tree/include/generated/utsrelease.h
  kfeat 3 configure --probes ./pack.toml --with-linux ./tree
  assert_has "$stderr" 'is not prepared' modules_prepare
  [ ! -e kfeat_config.h ]
}

@test "what is no kernel tree is bad usage, and a machine with none is broken" {
  kfeat 2 configure --probes ./pack.toml --with-linux "$SRC"
  assert_has "$stderr" 'is not a kernel tree'
  kfeat 2 configure --probes ./pack.toml --with-linux 9.9.9
  assert_has "$stderr" "no headers are installed for '9.9.9'"
  object_half 'a b' "$KOLD_COMMON"
  kfeat 2 configure --probes ./pack.toml --with-linux './a b'
  assert_has "$stderr" 'has a space'
  kfeat 3 configure --probes ./pack.toml
  assert_has "$stderr" 'no kernel headers are installed' kernel-devel
}
