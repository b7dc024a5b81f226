#!/usr/bin/env bats
# The exported script on a file system that fills up.
# shellcheck disable=SC2016,SC2154  # the inner shell expands its own text; bats sets status and output

load ../cli/lib/common
load ../cli/lib/export

# on_small FOLDER KIB: runs the script with so little room in that folder. The outputs go to ./kept.
on_small() {
  rm -rf kept
  mkdir -p tmp out
  KFEAT=no TMPDIR=$PWD/tmp run unshare --map-root-user --mount sh -c '
    mount -t tmpfs -o "size=$2k" none "$1" || exit
    sh kfeat-configure --with-linux "$3" -o out
    status=$?
    mkdir kept && find out tmp -mindepth 1 -maxdepth 1 -exec mv -t kept {} + && exit $status' - "$1" "$2" "$K61"
  echo "$1 at $2 KiB: $status: $output"
}

@test "on a disk that fills up, the script gives the true answers, or exits 3 and leaves nothing" {
  echo 'int fine;' >YES.c
  echo 'not C' >NO.c
  export_packs ./YES.c ./NO.c
  kfeat 0 configure "${EXPORTED[@]}" --with-linux "$K61"
  local size statuses=
  for size in 40 300 470 530 2000; do
    on_small tmp "$size"
    statuses+=$status
    if [ "$status" -eq 0 ]; then diff kfeat_config.h kept/kfeat_config.h; else [ -z "$(ls -A kept)" ]; fi
  done
  [[ $statuses =~ ^3[03]*0$ ]]
  # There is room for one of the outputs.
  on_small out 4
  [ "$status" -eq 3 ]
  [ -z "$(ls -A kept)" ]
}
