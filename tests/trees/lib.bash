# for_each_target FUNCTION: calls it, in a folder of its own, with the words of each line of the
# file that KFEAT_EXTRA_TARGETS names: the target's name, and then kfeat's arguments for it.
for_each_target() {
  local lines line words
  [ -f "${KFEAT_EXTRA_TARGETS:-}" ] || { echo "KFEAT_EXTRA_TARGETS names no file" >&2; return 1; }
  mapfile -t lines < <(grep -v '^\s*\(#\|$\)' "$KFEAT_EXTRA_TARGETS")
  [ "${#lines[@]}" -gt 0 ]
  for line in "${lines[@]}"; do
    read -ra words <<<"$line"
    echo "target: ${words[0]}"
    mkdir "$BATS_TEST_TMPDIR/${words[0]}"
    cd "$BATS_TEST_TMPDIR/${words[0]}" || return
    "$1" "${words[@]}"
  done
}
