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
