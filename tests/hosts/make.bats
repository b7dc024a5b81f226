#!/usr/bin/env bats
# GNU make 4.2.1, as RHEL 8 has it, and 4.4.1, as RHEL 10 and Debian 13 have.

load ../cli/lib/common
load ../cli/lib/export
load ../cli/lib/ofed
load lib

# works_with VERSION: kfeat, the script and a build against an OFED, each run by that make.
works_with() {
  export MORE_PATH=$ROOT/build/tools/make-$1/bin
  PATH=$MORE_PATH:$PATH
  assert_has "$(make --version)" "GNU Make $1"
  varied_pack
  make_ofed ofed "$K61"
  # shellcheck disable=SC2016  # make expands them
  printf 'all:\n\t+$(RUN) --with-linux %s --with-o2ib ./ofed\n' "$K61" >outer.mk
  local flags="KCFLAGS=-DSPACED='a b' -DESCAPED=\\\"c\\\""
  make -s -j2 -f outer.mk "$flags" RUN="$KFEAT configure --probes ./pack.toml"
  make -s -j2 -f outer.mk "$flags" RUN='env KFEAT=no sh kfeat-configure -o ours'
  assert_varied_answers
  [ "KCFLAGS=$(jq -r .target.make.KCFLAGS kfeat.json)" = "$flags" ]
  diff kfeat_config.h ours/kfeat_config.h
  diff kfeat.mk ours/kfeat.mk
  assert_builds_with_answers
}

@test "configure, the script and a module's build work with make 4.2.1" { works_with 4.2.1; }

@test "configure, the script and a module's build work with make 4.4.1" { works_with 4.4.1; }
