#!/usr/bin/env bats
# The o2ib gate, on a kernel whose own stack is the only one.
# shellcheck disable=SC2154  # bats sets output and stderr

load lib/common
load lib/tiny
load lib/packs

# Makes ./plain, a kernel that exports nothing of RDMA.
kernel_without_rdma() {
  cp -as "$KOLD" plain
  rm plain/Module.symvers
  grep -v drivers/infiniband "$KOLD/Module.symvers" >plain/Module.symvers
}

@test "auto, yes and kernel all choose the kernel's own stack" {
  local mode
  for mode in auto yes kernel; do
    configure 0 --with-o2ib="$mode" -o "$mode"
    jq -e '.target.o2ib.stack == "kernel" and .results.HAVE_O2IB.answer == "yes"' "$mode/kfeat.json"
  done
}

@test "with the gate off no RDMA header is opened, even for a probe that is not gated" {
  small_pack
  cat >ungated.toml <<'END'
UNGATED = { type = "struct ib_qp", includes = ["rdma/ib_verbs.h"] }
IN_PRELUDE = { prelude = "#include <rdma/ib_cm.h>", code = "" }
END
  traced open,openat configure --with-linux "$KOLD" --with-o2ib=no --no-cache \
    --probes o2ib --probes small.toml --probes ungated.toml
  grep -q 'linux/module\.h' trace
  run -1 grep 'rdma/.*\.h' trace
  assert_answers HAVE_O2IB=no HAVE_RDMA_CREATE_ID_5ARG=skipped UNGATED=skipped HAVE_LIST=yes
  jq -e '.target.o2ib.stack == "none"' kfeat.json
}

@test "--without-o2ib is --with-o2ib=no" {
  configure 0 --without-o2ib -o without
  configure 0 --with-o2ib=no -o no
  diff -r without no
  configure 2 --without-o2ib --with-o2ib=yes
}

@test "with no stack that works, auto says no with a notice, and yes and kernel are exit 1" {
  kernel_without_rdma
  kfeat 0 configure --with-linux ./plain
  assert_has "$stderr" notice rdma_destroy_id
  assert_answers HAVE_O2IB=no HAVE_RDMA_CREATE_ID_4ARG=skipped
  local mode
  for mode in yes kernel; do
    kfeat 1 configure --with-linux ./plain --with-o2ib="$mode" -o out
    assert_has "$stderr" "$PWD/plain" rdma_destroy_id
  done
  [ ! -e out ]
}

@test "a folder that is no OFED is exit 2" {
  mkdir empty
  configure 2 --with-o2ib=./empty
  assert_has "$stderr" empty
}
