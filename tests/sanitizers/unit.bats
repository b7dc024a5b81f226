#!/usr/bin/env bats

bats_require_minimum_version 1.5.0

@test "the unit tests pass under ASan and UBSan" {
  run -0 nm "$SANITIZED/tests/unit/kfeat_tests"
  [[ $output == *__asan_report_load* && $output == *__ubsan_handle_add_overflow_abort* ]]
  "$SANITIZED/tests/unit/kfeat_tests" --gtest_brief=1
}
