#!/usr/bin/env bats
# Random user-space packs, full of C that is hard on its neighbours: see cli/lib/awkward.py.

load ../cli/lib/common
load ../cli/lib/property

@test "under gcc, no neighbour, order or subset changes a result" {
  assert_user_engines_agree 200 gcc
}

@test "nor does one under clang" {
  assert_user_engines_agree 150 clang-16
}

@test "nor does one when every warning decides" {
  python3 "$ROOT/tests/cli/lib/random_pack.py" --user headers pack --seed "${KFEAT_SEED:-1}" \
    --count "${KFEAT_RANDOM_PROBES:-150}" --order 1
  sed -i '1i werror = true\nheader-errors = "no"' pack/*.toml
  local cc engine
  for cc in gcc clang-16; do
    for engine in kbuild fast; do
      kfeat 0 configure --probes ./pack -o "$engine" --engine "$engine" --no-cache CC="$cc" CFLAGS='-Wall -O2'
    done
    answers kbuild/kfeat.json | grep -q '=yes$'
    diff /dev/null <(differences kbuild fast)
  done
}
