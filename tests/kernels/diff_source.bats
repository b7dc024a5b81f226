#!/usr/bin/env bats
# diff --source, for a driver that uses what changed between 6.1 and 6.12.
# shellcheck disable=SC2154  # bats sets output and stderr

load ../cli/lib/common
load ../cli/lib/drift

@test "what a driver uses of 6.1 and 6.12 lacks is listed with its line, and nothing else is" {
  kfeat 1 diff "$K61" "$K612" --probes "$CASES/drift/driver/pack.toml" --source "$CASES/drift/driver" --json
  assert_drift "$CASES/drift/driver"
  jq -e '.breaks and all(.source[]; .breaks and .errors != [])' <<<"$output"
  assert_has "$(jq -r '.source[] | select(.name == "get_user_pages") | .old.changed[]' <<<"$output")" vmas
}

@test "a source meets no drift between a kernel and itself" {
  kfeat 0 diff "$K61" "$K61" --probes "$CASES/drift/driver/pack.toml" --source "$CASES/drift/driver"
  assert_has "$output" "0 changes in what the source uses"
}
