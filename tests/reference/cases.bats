#!/usr/bin/env bats
# The tables of traps, with each probe built alone through Kbuild. This takes minutes.

load ../cli/lib/common

# check PACK SERIES TREE
check() {
  kfeat 0 configure --engine kbuild --with-linux "$3" --probes "$CASES/$1.toml" -o reference
  assert_table_in reference "$CASES/$1.tsv" "$2"
  kfeat 0 configure --with-linux "$3" --probes "$CASES/$1.toml" -o fast
  diff reference/kfeat_config.h fast/kfeat_config.h
}

assert_table_in() (
  cd "$1" && assert_table "$2" "$3"
)

@test "both engines answer the tricky cases rightly on 6.1" {
  check tricky 6.1 "$K61"
}

@test "both engines answer the tricky cases rightly on 6.12" {
  check tricky 6.12 "$K612"
}

@test "both engines answer the traps rightly on 6.1" {
  check traps 6.1 "$K61"
}

@test "both engines answer the traps rightly on 6.12" {
  check traps 6.12 "$K612"
}
