# Random packs. KFEAT_SEED and KFEAT_RANDOM_PROBES give other and longer rounds.
# Load lib/common first.

# random_run FOLDER COUNT ARGS...: asks the seed's first COUNT probes, in an order that FOLDER's name
# decides, of the target in ./target. FOLDER/results has every result but for its place in the order.
random_run() {
  python3 "$ROOT/tests/cli/lib/random_pack.py" target/kfeat.json "$1/pack" \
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
}
