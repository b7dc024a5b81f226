#!/usr/bin/env bats
# Each distribution's layout of a kernel tree, made of links to Debian's, and trees that are not ready.
# shellcheck disable=SC2154  # bats sets stderr

load lib/common

setup() {
  common_setup
  export KFEAT_ROOT=$PWD/root
  SRC=$KFEAT_ROOT/usr/src
  mkdir -p "$SRC"
  # One answer from the source half, and two from the object half.
  cat >pack.toml <<'TOML'
SOURCE = { header = "rdma/rdma_cm.h" }
SYMVERS = { exported = "rdma_destroy_id" }
CONFIG = { kconfig = "CONFIG_MODULES" }
TOML
}

# mirror HALF DIR: adds links to the files of one of Debian's halves.
mirror() {
  mkdir -p "$2/arch"
  cp -rsn "$1/include" "$2"
  cp -rsn "$1/arch/x86" "$2/arch"
  find "$1" -maxdepth 1 -type f -exec cp -n -t "$2" {} +
  ln -sfn "$K61/scripts" "$K61/tools" "$2"
}

single_tree() { mirror "$K61_COMMON" "$1" && mirror "$K61" "$1"; }

# object_half DIR SOURCE
object_half() {
  mirror "$K61" "$1"
  echo "include $2/Makefile" >"$1/Makefile"
}

# assert_target OBJECTS ARGS...: these arguments reach that object tree, and both halves are read.
assert_target() {
  kfeat 0 configure --probes ./pack.toml "${@:2}"
  assert_answers SOURCE=yes SYMVERS=yes CONFIG=yes
  [ "$(jq -r .target.linux_obj kfeat.json)" = "$1" ]
}

@test "RHEL's kernel-devel is found with no /lib/modules, by release and by default" {
  single_tree "$SRC/kernels/$R61"
  assert_target "$SRC/kernels/$R61" --with-linux "$R61"
  assert_target "$SRC/kernels/$R61"
  [ "$(uname -r)" = "$R61" ] || assert_has "$stderr" "using the newest installed, $R61"
}

@test "Arch's tree is found under /usr/lib/modules, by release and by its modules folder" {
  local modules=$KFEAT_ROOT/usr/lib/modules/$R61
  single_tree "$modules/build"
  assert_target "$modules/build" --with-linux "$R61"
  assert_target "$modules/build" --with-linux "$modules"
}

@test "SUSE's objects are found from the release or the source, unless two flavours share it" {
  local source=$SRC/linux-6.1.0-59 objects=$SRC/linux-6.1.0-59-obj/x86_64
  mirror "$K61_COMMON" "$source"
  object_half "$objects/default" ../../../linux-6.1.0-59
  assert_target "$objects/default" --with-linux "$R61"
  assert_target "$objects/default" --with-linux "$source"
  object_half "$objects/rt" ../../../linux-6.1.0-59
  kfeat 2 configure --probes ./pack.toml --with-linux "$source"
  assert_has "$stderr" --with-linux-obj "$objects/default" "$objects/rt"
}

@test "Ubuntu's flavour folder of links is found from the release or the shared half" {
  local shared=$SRC/linux-headers-6.1.0-59 flavour=$SRC/linux-headers-6.1.0-59-generic
  mirror "$K61_COMMON" "$shared"
  mirror "$K61" "$flavour"
  cp -rsn "$shared"/{include,arch} "$flavour"
  ln -sf ../linux-headers-6.1.0-59/Makefile "$flavour/Makefile"
  assert_target "$flavour" --with-linux "$R61"
  assert_target "$flavour" --with-linux "$shared"
}

@test "Debian's common half leads to its flavour" {
  mkdir -p "$KFEAT_ROOT/lib/modules/$R61"
  ln -s "$K61" "$KFEAT_ROOT/lib/modules/$R61/build"
  ln -s "$K61_COMMON" "$SRC"
  assert_target "$K61" --with-linux "$K61_COMMON"
}

@test "a source tree built with O= takes --with-linux-obj, and no other source does" {
  mirror "$K61_COMMON" source
  object_half "$PWD/out" "$PWD/source"
  assert_target "$PWD/out" --with-linux ./source --with-linux-obj ./out
  kfeat 2 configure --probes ./pack.toml --with-linux "$K612_COMMON" --with-linux-obj ./out
  assert_has "$stderr" "was built from $PWD/source"
  kfeat 3 configure --probes ./pack.toml --with-linux ./source
  assert_has "$stderr" 'source with no .config' --with-linux-obj
}

@test "a tree that is not ready is refused with its own cause" {
  object_half tree "$K61_COMMON"
  rm tree/Module.symvers
  kfeat 3 configure --probes ./pack.toml --with-linux ./tree
  assert_has "$stderr" 'tree/Module.symvers is missing' --no-symvers
  object_half lone "$PWD/absent"
  kfeat 3 configure --probes ./pack.toml --with-linux ./lone
  assert_has "$stderr" "$PWD/absent/Makefile"
  rm tree/include/generated/utsrelease.h
  kfeat 3 configure --probes ./pack.toml --with-linux ./tree
  assert_has "$stderr" 'is not prepared' modules_prepare
  [ ! -e kfeat.json ]
}

@test "what is no kernel tree is bad usage, and a machine with none is broken" {
  kfeat 2 configure --with-linux "$SRC"
  assert_has "$stderr" 'is not a kernel tree'
  kfeat 2 configure --with-linux 9.9.9
  assert_has "$stderr" "no headers are installed for '9.9.9'"
  object_half 'a b' "$K61_COMMON"
  kfeat 2 configure --with-linux './a b'
  assert_has "$stderr" 'has a space'
  kfeat 3 configure
  assert_has "$stderr" 'no kernel headers are installed' kernel-devel
}

@test "targets lists each kernel once, the oldest first" {
  kfeat 0 targets
  assert_has "$output" 'none found'
  mkdir -p "$KFEAT_ROOT/lib/modules/"{"$R612",4.18.0}
  ln -s "$K612" "$KFEAT_ROOT/lib/modules/$R612/build"
  ln -s "$PWD/removed" "$KFEAT_ROOT/lib/modules/4.18.0/build"
  ln -s "$K612" "$K612_COMMON" "$SRC"
  object_half "$SRC/kernels/$R61" "$K61_COMMON"
  rm "$SRC/kernels/$R61/Module.symvers"
  kfeat 0 targets --json
  [ "$(jq -c '[.kernels[] | [.release, .symvers]]' <<<"$output")" = "[[\"$R61\",false],[\"$R612\",true]]" ]
  kfeat 0 targets
  assert_has "$output" "$K612" 'no Module.symvers'
}
