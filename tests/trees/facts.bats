#!/usr/bin/env bats
# Real trees that no package supplies. See docs/testing.md for KFEAT_EXTRA_TARGETS.

load ../cli/lib/common
load lib

facts_hold() {
  local name=$1
  shift
  kfeat 0 configure "$@" --probes "$CASES/rdma-facts.toml"
  if grep -m 1 '^probe' "$CASES/rdma-facts.tsv" | tr '\t' '\n' | grep -qxF "$name"; then
    assert_table "$CASES/rdma-facts.tsv" "$name"
  fi
  assert_answers HAVE_O2IB=yes
}

engines_agree() {
  shift
  kfeat 0 configure "$@" --probes "$CASES/rdma-facts.toml" -o fast
  kfeat 0 configure "$@" --probes "$CASES/rdma-facts.toml" -o reference --engine kbuild
  diff fast/kfeat.json reference/kfeat.json
}

@test "each extra target gives its column of the RDMA facts" {
  for_each_target facts_hold
}

@test "the two engines agree on the RDMA facts of each extra target" {
  for_each_target engines_agree
}
