# Matrix files over Debian's two kernels. Load lib/common first.

# Writes ./pack.toml: a yes, a no, and a probe that tells 6.1 from 6.12.
matrix_pack() {
  cat >pack.toml <<'END'
[HAVE_LIST]
type = "struct list_head"
[HAVE_NOTHING]
code = "return no_such_function();"
[HAVE_MODULE_MEMORY]
type = "struct module"
member = "mem"
END
}

# target NAME TREE [LINE...]: prints a [[target]] that has no RDMA stack and asks ./pack.toml.
target() {
  printf '%s\n' '[[target]]' "name = $(jq -n --arg name "$1" '$name')" "linux = '$2'" 'o2ib = "no"' \
    'probes = ["./pack.toml"]' "${@:3}"
}

# cells DIR: NAME=STATUS for each cell, on one line.
cells() {
  jq -r '[.cells[] | "\(.name)=\(.status)"] | join(" ")' "$1/matrix.json"
}

# cell DIR NAME FILTER: a part of that cell in matrix.json.
cell() {
  jq -r --arg name "$2" ".cells[] | select(.name == \$name) | $3" "$1/matrix.json"
}

# assert_same_reports DIR DIR
assert_same_reports() {
  local report
  for report in matrix.{json,md,html} junit.xml; do cmp "$1/$report" "$2/$report" || return; done
}
