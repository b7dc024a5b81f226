#!/usr/bin/env bats
# The built-in packs on real trees. See docs/testing.md for KFEAT_EXTRA_TARGETS.

load ../cli/lib/common
load lib
load provider

catalogue_holds() {
  local name=$1
  shift
  kfeat 0 configure "$@" --probes o2ib --probes provider --probes net --probes lustre
  if grep -m 1 '^probe' "$CASES/catalogue.tsv" | tr '\t' '\n' | grep -qxF "$name"; then
    # Without the probes that have not been run on this tree.
    awk -F '\t' -v name="$name" '$1 == "probe" { for (i = 2; i <= NF; i++) if ($i == name) column = i }
      $column != "-"' "$CASES/catalogue.tsv" >known.tsv
    assert_table known.tsv "$name"
  fi
}

no_name_is_shared() {
  shift
  kfeat 0 configure "$@" --probes o2ib --probes provider --probes lustre
  # shellcheck disable=SC2154  # set by bats
  assert_lacks "$stderr" 'also decides'
}

provider_compiles() {
  assert_provider_compiles "${@:2}"
}

@test "each extra target gives its column of the catalogue" {
  for_each_target catalogue_holds
}

@test "no OFED decides a name of the o2ib, provider or lustre pack" {
  for_each_target no_name_is_shared
}

@test "a provider written to the provider pack's macros compiles on each extra target" {
  for_each_target provider_compiles
}
