#!/usr/bin/env bats

load ../cli/lib/common
load ../cli/lib/property

@test "the fast engine and the script agree with the reference on a random pack" {
  assert_engines_agree 40 --with-linux "$K61"
}

@test "neither the order, nor -j, nor what is cached, nor the script changes a result" {
  assert_sharing_changes_nothing 200 --with-linux "$K61"
}
