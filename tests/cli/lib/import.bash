# Small projects for kfeat import, written by each test.
# shellcheck disable=SC2154  # bats sets output

# project_file NAME: writes standard input to that file of ./project.
project_file() {
  mkdir -p "$(dirname "project/$1")"
  cat >"project/$1"
}

# import_project STATUS ARGS...: imports ./project as ./pack.toml.
import_project() {
  kfeat "$1" import project -o pack.toml --force "${@:2}"
}

# probe NAME: that table of ./pack.toml.
probe() {
  awk -v head="[$1]" '/^\[.*\]$/ { inside = $0 == head } inside' pack.toml
}

# assert_probes NAME...: ./pack.toml has these probes, in this order, and no other but its helpers.
assert_probes() {
  diff <(printf '%s\n' "$@") <(sed -nE 's/^\[(.*)\]$/\1/p' pack.toml | grep -vE '^(CHECK|DEFINE|CASE)_')
}
