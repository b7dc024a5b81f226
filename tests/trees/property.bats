#!/usr/bin/env bats

load ../cli/lib/common
load ../cli/lib/property
load lib

engines_agree() {
  assert_engines_agree 40 "${@:2}"
}

sharing_changes_nothing() {
  assert_sharing_changes_nothing 200 "${@:2}"
}

@test "the fast engine agrees with the reference on a random pack for each extra target" {
  for_each_target engines_agree
}

@test "neither the order, nor -j, nor what is cached changes a result on any extra target" {
  for_each_target sharing_changes_nothing
}
