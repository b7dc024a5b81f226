#!/usr/bin/env bats
# What the fast engine saves on real headers, counted in compiles.
# shellcheck disable=SC2154  # bats sets stderr

load ../cli/lib/common
load ../cli/lib/packs

@test "with a core to spare, yeses and noes of every kind take one compile each after the gate" {
  cat >pack.toml <<'END'
includes = ["rdma/rdma_cm.h"]
requires = ["HAVE_O2IB"]
MACRO = { function = "rdma_create_id", args = 5 }
ARGS = { function = "rdma_reject", args = 3 }
SAME = { function = "rdma_destroy_id", signature = "void (struct rdma_cm_id *)" }
OTHER = { function = "rdma_destroy_id", signature = "int (struct rdma_cm_id *)" }
MEMBER = { type = "struct rdma_cm_id", member = "route.addr" }
MEMBER_TYPE = { type = "struct rdma_cm_id", member = "port_num", signature = "u8" }
NO_MEMBER = { type = "struct rdma_cm_id", member = "jiffies" }
VARIABLE.function = "jiffies"
NUMBER.value = "IB_QPT_RC"
TEXT.value = "KERN_ERR"
END
  # Of the three, the last two run side by side.
  [ "$(compiles --probes pack.toml -j 2)" -eq 3 ]
  assert_answers MACRO=yes ARGS=no SAME=yes OTHER=no MEMBER=yes MEMBER_TYPE=no NO_MEMBER=no \
    VARIABLE=no NUMBER=2 TEXT=no
}

@test "lists that begin alike are preprocessed and compiled on one precompiled header" {
  local header
  for header in slab wait timer kref uuid; do
    echo "HAVE_$header = { arity = 'kfree', includes = 'linux/$header.h' }"
  done >pack.toml
  configure 0 --probes pack.toml --no-cache --verbose -o fast
  [ "$(grep -c -- '-x c-header' <<<"$stderr")" -eq 1 ]
    [ "$(grep -c -- '-include [^ ]*/kfeat_probe.h .* -E ' <<<"$stderr")" -eq 5 ]
  [ "$(grep -c -- ' -c .*/kfeat_probe.i$' <<<"$stderr")" -ge 5 ]
  configure 0 --probes pack.toml --engine kbuild -o reference
  diff fast/kfeat.json reference/kfeat.json
}
