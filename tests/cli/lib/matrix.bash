# Matrix files over the two tiny kernels, or Debian's two. Load lib/common first.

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

# tiny_driver DIR: a module, m.ko, that imports nothing.
tiny_driver() {
  mkdir -p "$1"
  echo 'obj-m := m.o' >"$1/Kbuild"
  printf '%s\n' '#include <linux/module.h>' 'MODULE_LICENSE("GPL");' >"$1/m.c"
}

# cells DIR: NAME=STATUS for each cell, on one line.
cells() {
  jq -r '[.cells[] | "\(.name)=\(.status)"] | join(" ")' "$1/matrix.json"
}

# cell DIR NAME FILTER: a part of that cell in matrix.json.
cell() {
  jq -r --arg name "$2" ".cells[] | select(.name == \$name) | $3" "$1/matrix.json"
}

# assert_same_reports DIR DIR: byte for byte, but for JUnit's times.
assert_same_reports() {
  local report
  for report in matrix.{json,md,html}; do cmp "$1/$report" "$2/$report" || return; done
  diff <(sed -E 's/ time="[0-9.]+"/ time/' "$1/junit.xml") <(sed -E 's/ time="[0-9.]+"/ time/' "$2/junit.xml")
}

# errata_tree DIR RELEASE [LINE...]: $KERNEL under another release, with these lines as its
# linux/demo.h. DIR may exist.
errata_tree() {
  mkdir -p "$1"/include/{config,linux}
  ln -s "$KERNEL"/{.config,.kernelvariables,Makefile,Module.symvers,arch,scripts,tools} "$1"
  ln -s "$KERNEL/include/config/auto.conf" "$1/include/config"
  cp -rs "$KERNEL/include/generated" "$1/include"
  rm "$1/include/generated/utsrelease.h"
  echo "#define UTS_RELEASE \"$2\"" >"$1/include/generated/utsrelease.h"
  echo "$2" >"$1/include/config/kernel.release"
  printf '%s\n' "${@:3}" >"$1/include/linux/demo.h"
}

# saved_report RELEASE NAME=ANSWER...: prints a kfeat.json. The answer "-" is "not asked".
saved_report() {
  jq -n --arg release "$1" '{format: 1, target: {release: $release, o2ib: {stack: "kernel"}},
    results: ($ARGS.positional | map(split("=") | {key: .[0],
      value: (if .[1] == "-" then {answer: "skipped", not_asked: true} else {answer: .[1]} end)}) | from_entries)}' \
    --args "${@:2}"
}

# saved_matrix: prints a matrix.json with a cell, named by its release, for each report on standard input.
saved_matrix() {
  jq -s '{format: 1, plan: "made-up", cells: to_entries
    | map({index: .key, name: .value.target.release, status: "ok", report: .value})}'
}
