#!/usr/bin/env bats
# The exported script against kfeat, on the built-in packs. See docs/testing.md for KFEAT_EXTRA_TARGETS.

load ../cli/lib/common
load ../cli/lib/export
load lib

# The net pack has names that an OFED decides too, so all get a prefix.
script_agrees() {
  local name=$1 TIMEFORMAT='%U %S' tool
  shift
  mkdir compilers
  for tool in "$@"; do
    if [[ $tool == CC=* && $tool != */* ]]; then ln -s "$(type -P "${tool#CC=}")" compilers; fi
  done
  export_packs o2ib net lustre provider
  { time kfeat 0 configure "${EXPORTED[@]}" "$@" --prefix MY_ --no-cache; } 2>seconds || { cat seconds; false; }
  { time MORE_PATH=$PWD/compilers script 0 "$@" --prefix MY_ -o ours; } 2>>seconds || { cat seconds; false; }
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
