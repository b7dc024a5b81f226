#!/usr/bin/env bats
# The probes and the module's build get the same words, in kfeat and in the exported script.
# shellcheck disable=SC2016,SC2154  # make expands the variables; bats sets output and stderr

load lib/common
load lib/export
load lib/packs

setup() {
  common_setup
  echo 'MARK.value = "MARK"' >pack.toml
}

# both_under_make WORD...: runs kfeat and the script from a make that has these words.
both_under_make() {
  printf 'all:\n\t%s\n\t%s\n' "$KFEAT configure -q --probes ./pack.toml \$(ARGS)" \
    'KFEAT=no sh kfeat-configure -q -o ours $(ARGS)' >outer.mk
  make -s -f outer.mk "$@"
  diff kfeat_config.h ours/kfeat_config.h
  diff kfeat.mk ours/kfeat.mk
}

# own_objects: ./objects is Debian's 6.1 without a Makefile, as Yocto keeps it.
own_objects() {
  mkdir objects
  ln -s "$K61"/{.config,.kernelvariables,Module.symvers,arch,include,scripts,tools} objects/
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

@test "KBUILD_EXTRA_SYMBOLS counts for exports and links, and a file that is missing is no 'no'" {
  printf '%s\n' 'PEER.exported = "peer_get"' 'ONLY_GPL = { exported = "peer_get", gpl = false }' \
    'LINKS = { prelude = "int peer_get(void);", code = "return peer_get();", link = true }' \
    'OTHER.exported = "peer_put"' >pack.toml
  export_packs ./pack.toml
  printf '0x12345678\tpeer_get\t/build/gpu\tEXPORT_SYMBOL_GPL\t\n' >gpu.symvers
  touch empty.symvers
  assert_same_outputs --with-linux "$K61" KBUILD_EXTRA_SYMBOLS="$PWD/empty.symvers $PWD/gpu.symvers"
  assert_answers PEER=yes ONLY_GPL=no LINKS=yes OTHER=no
  KBUILD_EXTRA_SYMBOLS=$PWD/unbuilt.symvers assert_same_failure 3 --with-linux "$K61"
  assert_has "$stderr" 'unbuilt.symvers is missing'
}

@test "a -Werror in KCFLAGS reaches no probe, not even one that takes the kernel's own" {
  echo 'IDLE = { code = "int idle;", werror = "kernel" }' >pack.toml
  export_packs ./pack.toml
  assert_same_outputs --with-linux "$K61" KCFLAGS='-Wall -Werror'
  assert_answers IDLE=yes
  grep -qF "'KCFLAGS=-Wall -Werror'" kfeat.mk
}

@test "a tree whose modpost cannot run gives answers, and says that nothing can be built" {
  own_objects
  rm objects/scripts
  cp -rsL "$(realpath "$K61/scripts")" objects/scripts
  rm objects/scripts/mod/modpost
  printf '#!/bin/sh\necho "version GLIBC_2.38 not found" >&2; exit 1\n' >objects/scripts/mod/modpost
  chmod +x objects/scripts/mod/modpost
  export_packs ./pack.toml
  kfeat 0 configure --probes ./pack.toml --with-linux "$K61_COMMON" O=objects
  assert_has "$stderr" 'modpost cannot run' GLIBC_2.38 'no module can be built'
  script 0 --with-linux "$K61_COMMON" O=objects
  assert_has "$stderr" 'modpost cannot run' GLIBC_2.38 'no module can be built'
}

@test "the tools of Debian's own trees, of which one is a script, get no such notice" {
  export_packs ./pack.toml
  kfeat 0 configure --probes ./pack.toml --with-linux "$K612"
  [ -z "$stderr" ]
  script 0 --with-linux "$K612"
  [ -z "$stderr" ]
}

@test "headers of another release than was asked for get a notice, and verify does not pass" {
  export KFEAT_ROOT=$PWD/root
  mkdir -p root/lib/modules/6.1.0-1-amd64
  ln -s "$K61" root/lib/modules/6.1.0-1-amd64/build
  export_packs ./pack.toml
  kfeat 0 configure --probes ./pack.toml --with-linux root/lib/modules/6.1.0-1-amd64/build
  assert_has "$stderr" "for 6.1.0-1-amd64 are those of another release, $R61"
  script 0 --with-linux 6.1.0-1-amd64
  assert_has "$stderr" "for 6.1.0-1-amd64 are those of another release, $R61"
  printf '%s\n' '#include <linux/module.h>' 'MODULE_LICENSE("GPL");' >m.c
  echo 'obj-m := m.o' >Kbuild
  make -s -f kfeat.mk
  kfeat 3 verify m.ko --with-linux 6.1.0-1-amd64
  assert_has "$stderr" 'cannot tell' 'another release'
}
