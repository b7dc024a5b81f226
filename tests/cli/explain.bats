#!/usr/bin/env bats
# shellcheck disable=SC2154  # bats sets stderr

load lib/common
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
[MEMBER]
type = "struct class"
member = "owner"
[CODE]
code = "char name[4]; strlcpy(name, \"it's\", 4);"
[HEADER]
header = "asm/unaligned.h"
[EXPORTED]
exported = "class_create"
EOF
}

@test "a no comes with the snippet, the compiler's words and the declaration" {
  kfeat 0 explain TWO_ARGS --with-linux "$K612" --probes ./pack.toml
  assert_has "$output" "pack.toml:5" "class_create(0, 0);" "too many arguments" \
    "$K612_COMMON/include/linux/device/class.h:" "(the kernel's)" "class_create(const char *name)"
}

@test "the pasted command succeeds just where the answer is yes" {
  for name in ONE_ARG TWO_ARGS MEMBER CODE HEADER EXPORTED; do
    kfeat 0 explain "$name" --with-linux "$K612" --probes ./pack.toml --json
    answer=$(jq -r .answer <<<"$output")
    run sh -c "$(jq -r .command <<<"$output")"
    echo "$name is $answer, and the command exits $status: $output"
    case $name in
      ONE_ARG | EXPORTED) [ "$answer $status" = "yes 0" ] ;;
      *) [ "$answer $status" = "no 1" ] && assert_has "$output" "error:" ;;
    esac
  done
}

@test "a skipped probe shows the link that failed" {
  kfeat 0 explain GATED --with-linux "$K612" --probes ./pack.toml
  assert_has "$output" skipped "ONE_ARG: yes"
  assert_has "$(grep 'not met' <<<"$output")" "TWO_ARGS: no"
}

@test "a C name in an OFED has its header, its export and the kernel's copy that it shadows" {
  make_ofed ofed "$K61"
  kfeat 0 explain rdma_reject --with-linux "$K61" --with-o2ib ./ofed
  assert_has "$output" "ofed/include/rdma/rdma_cm.h:" "(the OFED's)" "int rdma_reject(" \
    "$K61_COMMON/include/rdma/rdma_cm.h" "CRC 0x0fed"
}

@test "a C name is found in whichever header has it" {
  kfeat 0 explain tty_flip_buffer_push --with-linux "$K612" --without-o2ib --json
  [ "$(jq -r '"\(.header) \(.export.module)"' <<<"$output")" = "linux/tty_flip.h vmlinux" ]
}

@test "an unknown name is bad input, with the nearest names" {
  kfeat 2 explain strlcpy --with-linux "$K612" --without-o2ib
  assert_has "$stderr" "neither declares nor exports it" strscpy
}
