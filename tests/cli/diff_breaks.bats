#!/usr/bin/env bats
# diff --source as a gate: its options, and what it could not check. tests/kernels has what breaks.
# shellcheck disable=SC2154  # bats sets stderr

load lib/common
load lib/tiny
load lib/drift

setup() {
  common_setup
  mkdir src
  SIDES=("$KOLD" "$KNEW" --probes "$CASES/drift/driver/pack.toml" --source src)
}

@test "lines that fail on the old side are named as not checked, and are exit 3 for the gate" {
  write a.c '#include <net/net_namespace.h>' 'void *f(struct net *n) { no_such_call(n);' 'return &n->no_such_member; }'
  kfeat 3 diff "${SIDES[@]}" --fail-on breaks --json
  [ "$(places .old_errors)" = "src/a.c:3 src/a.c:4" ]
  [ -z "$(places .other_errors)" ]
  assert_has "$stderr" "does not build on $ROLD" "2 places were not checked"
  kfeat 0 diff "$KOLD" "$KOLD" "${SIDES[@]:2}"
  assert_has "$output" "not checked: these lines fail on the old side" "src/a.c:4: error:" no_such_member
}

@test "the gate's options are checked before any work" {
  kfeat 2 diff "$KOLD" "$KNEW" --fail-on breaks
  assert_has "$stderr" "--fail-on breaks needs --source"
  kfeat 2 diff "${SIDES[@]}" --fail-on errors
  assert_has "$stderr" "'drift' or 'breaks'"
  kfeat 2 diff "${SIDES[@]}" --kbuild -DX
  assert_has "$stderr" "--kbuild takes the place of -I and -D"
  kfeat 2 diff "${SIDES[@]}" --kbuild
  assert_has "$stderr" "neither a Kbuild file nor a Makefile"
}
