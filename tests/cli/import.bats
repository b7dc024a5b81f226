#!/usr/bin/env bats
# kfeat import, on small projects in the manner of the real ones.
# shellcheck disable=SC2154  # bats sets output and stderr

load lib/common
load lib/tiny
load lib/import
load lib/packs

@test "random branches mean in the pack what they mean to the shell" {
  for seed in ${KFEAT_SEED:-1}; do
    mkdir -p "$seed/project" && cd "$seed"
    python3 "$ROOT/tests/cli/lib/random_project.py" "$seed" >project/configure.ac
    import 0 none
    own_configure
    configure 0 --probes pack.toml
    [ "$(grep -c '^#define M' own/config.h)" -gt 5 ]
    kfeat 0 diff own/config.h kfeat.json --json
    jq -e '.compared > 30 and ([.only_old[] | select(startswith("M"))] == [])' <<<"$output"
    cd ..
  done
}

@test "shell logic around a result is listed with its place, and a variable may decide it" {
  import 1 lustre
  # shellcheck disable=SC2016  # these are the project's words
  assert_has "$output" 'config/checks.m4:42: HAVE_EXTRA: it depends on the shell: test "x$enable_extra" = xyes' \
    'config/checks.m4:44: the check vfree: its result also runs' 'config/checks.m4:45: HAVE_VFREE' \
    'config/checks.m4:47: HAVE_PRIVATE' 'its C needs $TOY_DIR' 'its C uses HAVE_PRIVATE'
  assert_has "$(cat pack.toml)" TOY_DEBUG 'config/checks.m4: HAVE_EXTRA: it depends on the shell'
  run -1 grep -E '^\[HAVE_(EXTRA|VFREE|PRIVATE|BUILT_ON_IT)\]' pack.toml
  import 1 lustre --force --json enable_extra=yes enable_server=no TOY_DIR=linux
  [ "$(jq -c '[.not_converted[].macro | values]' <<<"$output")" = '["HAVE_STRICT","HAVE_VFREE"]' ]
  assert_has "$(cat pack.toml)" '[HAVE_EXTRA]' '"linux/own.h"'
}

@test "macros without a configure.ac, saved with CRLF, give the same probes" {
  import 0 zfs
  mv pack.toml whole.toml
  rm project/configure.ac project/config/build.m4
  sed -i 's/$/\r/' project/config/checks.m4
  import 0 zfs
  # The text of the project's error is in the file that was removed.
  diff <(grep -vE '^#|^doc.*flush_work"$' whole.toml) <(grep -vE '^#|^doc.*flush_work"$' pack.toml)
}

@test "bad usage and a broken project are exit 2, and replace nothing" {
  echo mine >pack.toml
  import 2 zfs
  assert_has "$stderr" pack.toml --force
  import 2 zfs --force --wrapper 'TRY(prelude, kode)'
  assert_has "$stderr" "did you mean 'code'"
  kfeat 2 import missing -o new.toml
  assert_has "$stderr" missing
  echo 'TOY_RESULTS([' >>project/configure.ac
  import 2 zfs --force
  assert_has "$stderr" configure.ac
  cp -r "$CASES/import/efa" project/
  import 2 zfs --force
  assert_has "$stderr" 'several projects'
  [ "$(cat pack.toml)" = mine ]
}
