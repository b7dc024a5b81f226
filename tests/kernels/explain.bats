#!/usr/bin/env bats
# explain, with Kbuild's real command and a whole tree of headers.
# shellcheck disable=SC2154  # bats sets stderr

load ../cli/lib/common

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

@test "a C name is found in whichever header has it" {
  kfeat 0 explain tty_flip_buffer_push --with-linux "$K612" --without-o2ib --json
  [ "$(jq -r '"\(.header) \(.export.module)"' <<<"$output")" = "linux/tty_flip.h vmlinux" ]
}
