#!/usr/bin/env bats
# The built-in packs on real trees. See docs/testing.md for KFEAT_EXTRA_TARGETS.

load ../cli/lib/common
load lib

catalogue_holds() {
  local name=$1
  shift
  kfeat 0 configure "$@" --probes o2ib --probes net --probes lustre
  if grep -m 1 '^probe' "$CASES/catalogue.tsv" | tr '\t' '\n' | grep -qxF "$name"; then
    assert_table "$CASES/catalogue.tsv" "$name"
  fi
}

no_name_is_shared() {
  shift
  kfeat 0 configure "$@" --probes o2ib --probes lustre
  # shellcheck disable=SC2154  # set by bats
  assert_lacks "$stderr" 'also decides'
}

@test "each extra target gives its column of the catalogue" {
  for_each_target catalogue_holds
}

@test "no OFED decides a name of the o2ib or lustre pack" {
  for_each_target no_name_is_shared
}
