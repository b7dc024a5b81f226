# Random packs. KFEAT_SEED and KFEAT_RANDOM_PROBES give other and longer rounds.
# Load lib/common first.

# random_run FOLDER COUNT ARGS...: asks the seed's first COUNT probes, in an order that FOLDER's name
# decides, of the target in ./target. FOLDER/results has every result but for its place in the order.
random_run() {
  python3 "$ROOT/tests/cli/lib/random_pack.py" --kernel target/kfeat.json "$1/pack" \
    --seed "${KFEAT_SEED:-1}" --count "$2" --order "$1"
  kfeat 0 configure --probes "$1/pack" -o "$1" "${@:3}"
  jq --sort-keys .results "$1/kfeat.json" >"$1/results"
}

# describe_target TARGET...: ./target/kfeat.json, which tells the generator where the headers are.
describe_target() {
  echo 'GATE.all = "HAVE_O2IB"' >gate.toml
  kfeat 0 configure "$@" --probes gate.toml -o target
}

# assert_engines_agree COUNT TARGET...
assert_engines_agree() {
  local count=${KFEAT_RANDOM_PROBES:-$1}
  shift
  describe_target "$@"
  random_run reference "$count" "$@" --engine kbuild
  random_run fast "$count" "$@" --no-cache -j 8
  answers reference/kfeat.json | grep -q '^P.*=yes$'
  answers reference/kfeat.json | grep -q '^P.*=no$'
  diff reference/results fast/results
  assert_script_agrees fast "$@"
}

# assert_script_agrees FOLDER TARGET...: on the pack of that random_run, the script writes its header.
assert_script_agrees() {
  kfeat 0 export --probes "$1/pack" -o "$1"
  KFEAT=no sh "$1/kfeat-configure" --quiet "${@:2}" -o "$1/script"
  diff "$1/kfeat_config.h" "$1/script/kfeat_config.h"
}

# assert_sharing_changes_nothing COUNT TARGET...
assert_sharing_changes_nothing() {
  local count=${KFEAT_RANDOM_PROBES:-$1}
  shift
  describe_target "$@"
  random_run cold "$count" "$@" --no-cache -j 1
  random_run half $((count / 2)) "$@" --cache-dir cache -j 2
  random_run half-warm "$count" "$@" --cache-dir cache -j 16
  random_run warm "$count" "$@" --cache-dir cache
  [ "$(jq length cold/results)" -eq $((count + 1)) ]
  diff cold/results half-warm/results
  diff cold/results warm/results
  assert_script_agrees cold "$@"
}

# user_run FOLDER SEED COUNT SHARE ARGS...: as random_run, in user space, of a SHARE of the probes.
user_run() {
  python3 "$ROOT/tests/cli/lib/random_pack.py" --user headers "$1/pack" \
    --seed "$2" --count "$3" --order "$1" --share "$4"
  kfeat 0 configure --probes "$1/pack" -o "$1" "${@:5}"
}

# differences REFERENCE FOLDER: a line for each result in FOLDER that is not the reference's.
differences() {
  jq -r --slurpfile reference "$1/kfeat.json" --arg run "$2" '.results | to_entries[]
    | $reference[0].results[.key] as $right | select(.value != $right)
    | "\($run): \(.key) is \(.value), and alone \($right)"' "$2/kfeat.json"
}

# assert_user_engines_agree COUNT COMPILER: in packs of up to 500 probes, each with its own seed.
# The fast engine answers a random third, and then all of them on the cache which that has left.
assert_user_engines_agree() {
  local count=${KFEAT_RANDOM_PROBES:-$1} cc=$2 first size seed
  for ((first = 0; first < count; first += size)); do
    size=$((count - first < 500 ? count - first : 500))
    seed=${KFEAT_SEED:-1}-$cc-$first
    user_run "$seed/reference" "$seed" "$size" 1 CC="$cc" --engine kbuild
    user_run "$seed/some" "$seed" "$size" 0.33 CC="$cc" --cache-dir "$seed/cache" -j 1
    user_run "$seed/all" "$seed" "$size" 1 CC="$cc" --cache-dir "$seed/cache" -j 8
    [ "$(answers "$seed/all/kfeat.json" | wc -l)" -eq "$size" ]
    answers "$seed/reference/kfeat.json" >>answered
    differences "$seed/reference" "$seed/some" >>differing
    differences "$seed/reference" "$seed/all" >>differing
  done
  echo "# $cc: $count probes, $(grep -c '=no$' answered) no, $(wc -l <differing) differences" >&3
  grep -q '=yes$' answered
  grep -q '=no$' answered
  diff /dev/null differing
}
