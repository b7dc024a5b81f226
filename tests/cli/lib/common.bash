# Shared by every bats file: the binary, Debian's two kernels, and the assertions.
# shellcheck disable=SC2034,SC2154  # variables are for the tests; bats sets status, output and stderr

bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../.." && pwd)
KFEAT=${KFEAT:-$ROOT/build/kfeat}
CASES=$ROOT/tests/cases

# The newest installed object tree of a series, such as 6.1.
debian_tree() {
  local tree
  tree=$(find /usr/src -maxdepth 1 -name "linux-headers-$1.*-amd64" ! -name '*-cloud-*' ! -name '*-rt-*' |
    sort -V | tail -n 1)
  [ -n "$tree" ] || { echo "Debian's $1 headers are missing: run scripts/test" >&2; return 1; }
  echo "$tree"
}

K61=$(debian_tree 6.1)
K612=$(debian_tree 6.12)
R61=${K61##*/linux-headers-}
R612=${K612##*/linux-headers-}
K61_COMMON=${K61%-amd64}-common
K612_COMMON=${K612%-amd64}-common
# The kernel that helpers use when they are given none. lib/tiny puts its own here.
KERNEL=$K61

# Each test works in an empty folder. The whole run shares one cache, so that Kbuild is asked once;
# a test of the cache itself passes --cache-dir.
common_setup() {
  unset MAKEFLAGS MAKELEVEL ARCH CROSS_COMPILE LLVM KCFLAGS NO_COLOR
  export KFEAT_CACHE_DIR=$BATS_RUN_TMPDIR/cache
  cd "$BATS_TEST_TMPDIR" || return
}

setup() { common_setup; }

# kfeat STATUS ARGS...: runs kfeat, expects that exit status, and sets $output and $stderr. The array
# RUN_UNDER may hold a command that starts it.
kfeat() {
  local expected=$1
  shift
  run --separate-stderr "${RUN_UNDER[@]}" "$KFEAT" "$@"
  [ "$status" -eq "$expected" ] && return
  printf 'kfeat %s\nexited %s, not %s\n%s\n%s\n' "$*" "$status" "$expected" "$output" "$stderr" >&2
  return 1
}

# assert_has TEXT PART...
assert_has() {
  local text=$1 part
  shift
  for part; do
    [[ $text == *"$part"* ]] || { printf 'expected "%s" in:\n%s\n' "$part" "$text" >&2; return 1; }
  done
}

# assert_lacks TEXT PART...
assert_lacks() {
  local text=$1 part
  shift
  for part; do
    [[ $text != *"$part"* ]] || { printf 'did not expect "%s" in:\n%s\n' "$part" "$text" >&2; return 1; }
  done
}

# answers [REPORT]: a NAME=ANSWER line for each probe, with the number in place of a yes that has one.
# shellcheck disable=SC2120  # the argument is optional
answers() {
  jq -r '.results | to_entries[]
    | "\(.key)=\(if .value | has("value") then .value.literal else .value.answer end)"' "${1:-kfeat.json}"
}

# assert_answers NAME=ANSWER...: each is in ./kfeat.json.
assert_answers() {
  local all expected
  all=$(answers)
  for expected; do
    grep -qxF -- "$expected" <<<"$all" || { printf 'expected %s in:\n%s\n' "$expected" "$all" >&2; return 1; }
  done
}

# assert_table TSV COLUMN: ./kfeat.json has every answer in that column of the table.
assert_table() {
  local expected
  mapfile -t expected < <(awk -F '\t' -v name="$2" '/^#/ { next }
    !header++ { for (i = 2; i <= NF; i++) if ($i == name) column = i; next }
    column { print $1 "=" $column }' "$1")
  [ "${#expected[@]}" -gt 0 ] || { echo "$1 has no column $2" >&2; return 1; }
  assert_answers "${expected[@]}"
}
