#!/usr/bin/env bats
# The gate against plain builds of generated modules. KFEAT_SEED and KFEAT_RANDOM_MODULES choose them.

load ../cli/lib/common

# builds TREE: whether make builds a copy of ./module.
builds() {
  rm -rf copy
  cp -r module copy
  make -s -C "$1" M="$PWD/copy" modules >/dev/null 2>&1
}

@test "the gate's exit status is that of a plain build, on seeded modules" {
  local number expected seen=
  for ((number = 0; number < ${KFEAT_RANDOM_MODULES:-6}; number++)); do
    rm -rf module
    python3 "$BATS_TEST_DIRNAME/random_module.py" "${KFEAT_SEED:-1}.$number" module
    expected=0
    builds "$K612" || expected=1
    builds "$K61" || expected=3
    echo "module ${KFEAT_SEED:-1}.$number"
    kfeat "$expected" diff "$K61" "$K612" --source module --fail-on breaks
    assert_lacks "$output" 'Error 1' 'could not be analysed'
    seen+=$expected
  done
  echo "# statuses: $seen" >&3
  assert_has "$seen" 0 1
  [ -n "${KFEAT_SEED:-}" ] || assert_has "$seen" 3
}
