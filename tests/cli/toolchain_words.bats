#!/usr/bin/env bats
# The probes and the module's build get the same words, in kfeat and in the exported script.
# shellcheck disable=SC2154  # bats sets output and stderr

load lib/common
load lib/tiny
load lib/export
load lib/packs

setup() {
  common_setup
  echo 'MARK.value = "MARK"' >pack.toml
}

@test "KBUILD_EXTRA_SYMBOLS counts for exports and links, and a file that is missing is no 'no'" {
  printf '%s\n' 'PEER.exported = "peer_get"' 'ONLY_GPL = { exported = "peer_get", gpl = false }' \
    'LINKS = { prelude = "int peer_get(void);", code = "return peer_get();", link = true }' \
    'OTHER.exported = "peer_put"' >pack.toml
  export_packs ./pack.toml
  printf '0x12345678\tpeer_get\t/build/gpu\tEXPORT_SYMBOL_GPL\t\n' >gpu.symvers
  touch empty.symvers
  assert_same_outputs --with-linux "$KOLD" KBUILD_EXTRA_SYMBOLS="$PWD/empty.symvers $PWD/gpu.symvers"
  assert_answers PEER=yes ONLY_GPL=no LINKS=yes OTHER=no
  KBUILD_EXTRA_SYMBOLS=$PWD/unbuilt.symvers assert_same_failure 3 --with-linux "$KOLD"
  assert_has "$stderr" 'unbuilt.symvers is missing'
}

@test "a -Werror in KCFLAGS reaches no probe, not even one that takes the kernel's own" {
  echo 'IDLE = { code = "int idle;", werror = "kernel" }' >pack.toml
  export_packs ./pack.toml
  assert_same_outputs --with-linux "$KOLD" KCFLAGS='-Wall -Werror'
  assert_answers IDLE=yes
  grep -qF "'KCFLAGS=-Wall -Werror'" kfeat.mk
}

@test "a tree whose modpost cannot run gives answers, and says that nothing can be built" {
  own_objects
  rm objects/scripts
  cp -rsL "$(realpath "$KOLD/scripts")" objects/scripts
  rm objects/scripts/mod/modpost
  printf '#!/bin/sh\necho "version GLIBC_2.38 not found" >&2; exit 1\n' >objects/scripts/mod/modpost
  chmod +x objects/scripts/mod/modpost
  export_packs ./pack.toml
  kfeat 0 configure --probes ./pack.toml --with-linux "$KOLD_COMMON" O=objects
  assert_has "$stderr" 'modpost cannot run' GLIBC_2.38 'no module can be built'
  script 0 --with-linux "$KOLD_COMMON" O=objects
  assert_has "$stderr" 'modpost cannot run' GLIBC_2.38 'no module can be built'
}

@test "headers of another release than was asked for get a notice, and verify does not pass" {
  export KFEAT_ROOT=$PWD/root
  mkdir -p root/lib/modules/6.1.0-1-amd64
  ln -s "$KOLD" root/lib/modules/6.1.0-1-amd64/build
  export_packs ./pack.toml
  kfeat 0 configure --probes ./pack.toml --with-linux root/lib/modules/6.1.0-1-amd64/build
  assert_has "$stderr" "for 6.1.0-1-amd64 are those of another release, $ROLD"
  script 0 --with-linux 6.1.0-1-amd64
  assert_has "$stderr" "for 6.1.0-1-amd64 are those of another release, $ROLD"
  printf '%s\n' '#include <linux/module.h>' 'MODULE_LICENSE("GPL");' >m.c
  echo 'obj-m := m.o' >Kbuild
  make -s -f kfeat.mk
  kfeat 3 verify m.ko --with-linux 6.1.0-1-amd64
  assert_has "$stderr" 'cannot tell' 'another release'
}
