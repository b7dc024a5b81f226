#!/usr/bin/env bats
# The exported script's outputs are kfeat's, and those in one folder all come from one run.
# shellcheck disable=SC2016,SC2034,SC2154  # text stays unexpanded; the helpers read RUN_UNDER; bats sets stderr

load lib/common
load lib/tiny
load lib/export
load lib/packs

setup() {
  common_setup
  printf '%s\n' 'SMP.kconfig = "SMP"' 'STRLCPY.exported = "strlcpy"' >pack.toml
  export_packs ./pack.toml
  mkdir bin
}

# before_moving NAME TEXT: with ./bin on PATH, mv runs the shell text before it puts that output in place.
before_moving() {
  printf '%s\n' '#!/bin/sh' "case \$* in */$1) $2 ;; esac" "exec $(type -P mv) \"\$@\"" >bin/mv
  chmod +x bin/mv
}

# releases: those that the files in ./out name, each once.
releases() {
  cat out/* | grep -oF -e "$ROLD" -e "$RNEW" | sort -u
}

@test "numbers, skips and awkward words for make are written as kfeat writes them" {
  printf '%s\n' 'ZERO.value = "0"' 'BELOW.value = "-3"' 'NO.kconfig = "ABSENT"' 'YES.kconfig = "SMP"' \
    'SKIPPED = { kconfig = "SMP", requires = "NO" }' 'HIDDEN = { kconfig = "SMP", private = true }' >pack.toml
  export_packs ./pack.toml
  assert_same_outputs --with-linux "$KOLD" --prefix P_ 'ODD=a;b "c" \d $$e #f '\''g'\'' @{h}' EMPTY=
  assert_answers ZERO=0 NO=no YES=yes SKIPPED=skipped
}

@test "the report of an earlier kfeat does not stay beside the script's outputs" {
  kfeat 0 configure "${EXPORTED[@]}" --with-linux "$KOLD" -o out
  script 0 --with-linux "$KNEW" -o out
  [ "$(releases)" = "$RNEW" ]
  [ "$(ls -A out)" = "$(printf '%s\n' "${OUTPUTS[@]}" | sort)" ]
}

@test "a second script waits for the first without flock, and gives up after --timeout" {
  mkfifo reached resume
  before_moving kfeat.mk "echo >$PWD/reached; read -r line <$PWD/resume"
  KFEAT=no PATH=$PWD/bin:$(bare_path dash) sh kfeat-configure --with-linux "$KOLD" -o out 3>&- &
  timeout 120 cat reached
  local refused=0
  SCRIPT_SHELL=busybox script 3 --with-linux "$KNEW" -o out --timeout 2 || refused=$?
  echo >resume
  wait $!
  [ "$refused" -eq 0 ]
  assert_has "$stderr" 'waiting for another' 'has held the lock' --timeout
  [ "$(releases)" = "$ROLD" ]
}

@test "where there is flock, the script and kfeat wait for each other" {
  mkdir out
  ln -s "$(type -P flock)" bin
  RUN_UNDER=(flock -o out)
  MORE_PATH=$PWD/bin script 3 --with-linux "$KOLD" -o out --timeout 2
  assert_has "$stderr" 'has held the lock'
  [ -z "$(ls -A out)" ]
  RUN_UNDER=()
  before_moving kfeat.mk "flock -n $PWD/out true || touch $PWD/held"
  MORE_PATH=$PWD/bin script 0 --with-linux "$KOLD" -o out
  [ -e held ]
}

@test "a script that is killed among its outputs leaves no two runs mixed, and holds up no other" {
  script 0 --with-linux "$KOLD" -o out
  before_moving kfeat.mk 'kill -KILL $PPID; exit'
  MORE_PATH=$PWD/bin script 137 --with-linux "$KNEW" -o out
  [ "$(releases)" = "$RNEW" ]
  # This claim has the number of a process that lives, and is no script.
  touch "out/.kfeat-run-$$.lock"
  script 0 --with-linux "$KOLD" -o out --timeout 20
  [ "$(releases)" = "$ROLD" ]
  [ "$(find out -type f | wc -l)" -eq "${#OUTPUTS[@]}" ]
}

@test "if one output cannot be put in place, none is left" {
  script 0 --with-linux "$KOLD" -o out
  before_moving kfeat.cmake 'exit 1'
  MORE_PATH=$PWD/bin script 3 --with-linux "$KNEW" -o out
  assert_has "$stderr" 'cannot write'
  [ -z "$(ls -A out)" ]
}
