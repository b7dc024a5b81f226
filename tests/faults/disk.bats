#!/usr/bin/env bats
# Full and read-only disks, and caches that are damaged or shared.
# shellcheck disable=SC2154,SC2016  # bats sets status and stderr; the inner shell expands
# shellcheck disable=SC2030,SC2031  # each test has its own variables

load ../cli/lib/common
load lib

# on_small_disk FOLDER KIB: a run with that folder on a file system of that size. What the folder
# holds is carried there and back.
on_small_disk() {
  echo "$1 has $2 KiB"
  rm -rf carried
  mkdir carried
  run --separate-stderr unshare --map-root-user --mount sh -ec '
    folder=$1 size=$2; shift 2
    cp -r "$folder/." carried
    mount -t tmpfs -o "size=${size}k" none "$folder"
    cp -r carried/. "$folder"
    status=0; "$@" || status=$?
    rm -r carried; cp -r "$folder" carried
    exit $status' - "$1" "$2" "${RUN[@]}" -o out --cache-dir cache
  rm -r "$1"
  mv carried "$1"
}

# fills FOLDER KIB...: at the first size the run is refused, and at the last it is not.
fills() {
  local size statuses=
  for size in "${@:2}"; do
    rewind
    on_small_disk "$1" "$size"
    statuses+=$status
    assert_right_or_refused 'No space left on device'
    assert_recovers
  done
  [[ $statuses == 3*0 ]]
}

@test "wherever the temporary folder fills up, the run is right or names the full disk" {
  prepare
  rm -r old-cache/*
  fills tmp 4 12 24 40 64 96 1024 8192
}

@test "when the output folder fills up, no output is replaced" {
  prepare 'space = "user"'
  fills out 20 24 28 32 36 40
}

@test "a cache on a full disk costs a notice, and keeps no half entry" {
  prepare 'space = "user"'
  rm -r old-cache/*
  unset 'RUN[2]' # --quiet
  rewind
  on_small_disk cache 4
  [ "$status" -eq 0 ]
  assert_has "$stderr" 'cannot be written' 'No space left on device'
  diff -r new out
  [ -z "$(find cache -name '.kfeat-*')" ]
  assert_recovers
}

@test "a write that fails only when the file is closed, as on NFS, replaces no output" {
  prepare 'space = "user"'
  rewind
  strace -qq -y -e trace=close -o trace "${RUN[@]}" -o out --cache-dir cache -j 1
  local n
  n=$(grep '^close(' trace | grep -nm 1 "<$PWD/out/.kfeat-" | cut -d : -f 1)
  RUN+=(-j 1)
  tampered close "$n" error=EDQUOT
  [ "$status" -eq 3 ]
  assert_right_or_refused 'cannot write' 'quota'
}

@test "a read-only cache is used for what it has" {
  prepare
  unset 'RUN[2]' # --quiet
  rewind
  run -0 --separate-stderr unshare --map-root-user --mount sh -ec \
    'mount --bind -o ro cache cache; exec "$@"' - "${RUN[@]}" -o out --cache-dir cache --verbose
  assert_has "$stderr" 'cannot be written' 'Read-only file system'
  assert_lacks "$stderr" '+ make'
  diff -r new out
}

@test "entries that are zeroed, changed in one byte or under each other's names are misses" {
  prepare 'space = "user"'
  rewind
  assert_recovers
  rm -r old-cache
  mv cache old-cache
  local entries=(old-cache/entries/*) damage i entry
  for damage in zeros byte swap; do
    rewind
    for i in "${!entries[@]}"; do
      entry=${entries[i]#old-}
      case $damage in
        zeros) truncate -s 100 "$entry" && truncate -r "${entries[i]}" "$entry" ;;
        byte) sed -i 's/LEVEL 2/LEVEL 3/; s/:21:/:31:/' "$entry" ;;
        swap) cp "${entries[i - 1]}" "$entry" ;;
      esac
    done
    run -1 diff -rq old-cache cache
    assert_recovers
  done
}

@test "eight cold runs that differ share a cache and an output folder, and one of them wins whole" {
  prepare
  local pids=() pid n prefix
  for n in {1..8}; do
    "${RUN[@]}" -o out --cache-dir cache --prefix "P${n}_" &
    pids+=($!)
  done
  for pid in "${pids[@]}"; do wait "$pid"; done
  prefix=$(jq -r .prefix out/kfeat.json)
  "${RUN[@]}" -o alone --cache-dir old-cache --prefix "$prefix"
  diff -r alone out
  assert_recovers
}
