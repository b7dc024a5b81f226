# Small projects for kfeat import, written by each test or kept in tests/cases/import.
# Load lib/common first, and lib/packs for `import`.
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

# own_configure: runs the configure of ./project in ./own, which then has its config.h.
own_configure() {
  cp -r project own
  (cd own && autoheader && autoconf && LINUX_OBJ=$KERNEL ./configure >/dev/null)
}

# import STATUS NAME ARGS...: imports a copy of that small project as ./pack.toml.
import() {
  [ -d project ] || cp -r "$CASES/import/$2" project
  local before
  before=$(snapshot project)
  kfeat "$1" import project -o pack.toml "${@:3}"
  [ "$(snapshot project)" = "$before" ]
}
