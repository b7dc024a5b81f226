#!/usr/bin/env bats
# shellcheck disable=SC2154  # bats sets stderr

load lib/common
load lib/tiny
load lib/ofed

setup() {
  common_setup
  cat >pack.toml <<'EOF'
includes = ["linux/device.h"]
[ONE_ARG]
function = "class_create"
args = 1
[TWO_ARGS]
function = "class_create"
args = 2
[GATED]
requires = ["ONE_ARG", "TWO_ARGS"]
function = "kfree"
EOF
}

@test "a no comes with the snippet, the compiler's words and the declaration" {
  kfeat 0 explain TWO_ARGS --with-linux "$KNEW" --probes ./pack.toml
  assert_has "$output" "pack.toml:5" "class_create(0, 0);" "too many arguments" \
    "$KNEW_COMMON/include/linux/device/class.h:" "(the kernel's)" "class_create(const char *name)"
}

@test "a skipped probe shows the link that failed" {
  kfeat 0 explain GATED --with-linux "$KNEW" --probes ./pack.toml
  assert_has "$output" skipped "ONE_ARG: yes"
  assert_has "$(grep 'not met' <<<"$output")" "TWO_ARGS: no"
}

@test "a C name in an OFED has its header, its export and the kernel's copy that it shadows" {
  make_ofed ofed "$KOLD"
  kfeat 0 explain rdma_reject --with-linux "$KOLD" --with-o2ib ./ofed
  assert_has "$output" "ofed/include/rdma/rdma_cm.h:" "(the OFED's)" "int rdma_reject(" \
    "$KOLD_COMMON/include/rdma/rdma_cm.h" "CRC 0x0fed"
}

@test "an unknown name is bad input, with the nearest names" {
  kfeat 2 explain strlcpy --with-linux "$KNEW" --without-o2ib
  assert_has "$stderr" "neither declares nor exports it" strscpy
}

@test "a member, a header, an export and a macro with a prefix are names too" {
  local target=(--with-linux "$KNEW" --without-o2ib --probes ./pack.toml)
  kfeat 0 explain 'struct module.mem' "${target[@]}"
  assert_has "$output" linux/module.h 'struct module_memory mem['
  kfeat 2 explain 'struct module.nothing' "${target[@]}"
  assert_has "$stderr" 'struct module has no member nothing'
  kfeat 0 explain linux/device.h "${target[@]}"
  assert_has "$output" "$KNEW_COMMON/include/linux/device.h"
  kfeat 2 explain linux/nothing.h "${target[@]}"
  assert_has "$stderr" 'has no header linux/nothing.h'
  kfeat 0 explain 'the export of kfree' "${target[@]}"
  assert_has "$output" "kfree by the kernel's vmlinux"
  kfeat 0 explain MY_ONE_ARG --prefix MY_ "${target[@]}" --json
  [ "$(jq -c '[.name, .answer]' <<<"$output")" = '["ONE_ARG","yes"]' ]
  kfeat 0 explain MY_ONE_ARG "${target[@]}"
  assert_has "$stderr" 'the probe ONE_ARG with --prefix MY_'
}
