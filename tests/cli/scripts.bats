#!/usr/bin/env bats
# The scripts that set up a machine.
# shellcheck disable=SC2154  # bats sets output

load lib/common

@test "with KFEAT_NO_INSTALL the scripts list what is missing, and install nothing" {
  mkdir bin
  # shellcheck disable=SC2016  # the stand-in expands it
  printf '%s\n' '#!/bin/sh' 'case "$*" in *libkmod-dev | *python3-jinja2) exit 1 ;; esac' \
    'echo installed' >bin/dpkg-query
  printf '%s\n' '#!/bin/sh' "touch '$PWD/installed'" >bin/apt-get
  chmod +x bin/*
  local script
  for script in quickstart test; do
    PATH=$PWD/bin:$PATH KFEAT_NO_INSTALL=1 run -2 "$ROOT/scripts/$script"
    assert_has "$output" 'these are missing: libkmod-dev python3-jinja2'
  done
  [ ! -e installed ]
}
