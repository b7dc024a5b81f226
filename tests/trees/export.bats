#!/usr/bin/env bats
# The exported script against kfeat, on the built-in packs. See docs/testing.md for KFEAT_EXTRA_TARGETS.

load ../cli/lib/common
load ../cli/lib/export
load ../cli/lib/random
load lib

# The script's PATH is bare, so it is given the compiler that the target's arguments name.
offer_compiler() {
  local word
  mkdir compilers
  # shellcheck disable=SC2034  # read by cli/lib/export.bash
  MORE_PATH=$PWD/compilers
  for word; do
    if [[ $word == CC=* && $word != */* ]]; then ln -s "$(type -P "${word#CC=}")" compilers; fi
  done
}

# The net pack has names that an OFED decides too, so all get a prefix.
script_agrees() {
  local name=$1 TIMEFORMAT='%U %S'
  shift
  offer_compiler "$@"
  export_packs o2ib net lustre provider
  { time kfeat 0 configure "${EXPORTED[@]}" "$@" --prefix MY_ --no-cache; } 2>seconds || { cat seconds; false; }
  { time script 0 "$@" --prefix MY_ -o ours; } 2>>seconds || { cat seconds; false; }
  echo "# $name: $(answers | wc -l) probes; CPU seconds of kfeat and of the script: $(awk '{ print $1 + $2 }' seconds | xargs)" >&3
  diff kfeat_config.h ours/kfeat_config.h
  diff kfeat.mk ours/kfeat.mk
}

@test "on each extra target, the script writes kfeat's outputs for the built-in kernel packs" {
  for_each_target script_agrees
}

@test "on Debian's kernels, the script writes kfeat's outputs for the built-in kernel packs" {
  printf '%s\n' "deb-6.1 --with-linux $K61" "deb-6.12 --with-linux $K612" >targets
  KFEAT_EXTRA_TARGETS=$PWD/targets for_each_target script_agrees
}

agrees_on_random_pack() {
  shift
  offer_compiler "$@"
  describe_target "$@"
  random_run random "${KFEAT_RANDOM_PROBES:-40}" "$@"
  export_packs random/pack
  assert_same_outputs "$@"
}

@test "on each extra target, the script writes kfeat's outputs for a random pack" {
  for_each_target agrees_on_random_pack
}
