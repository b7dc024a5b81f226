#!/usr/bin/env bats
# kfeat history, on the tiny kernels, on errata made from them, and on saved reports.
# shellcheck disable=SC2154  # bats sets output and stderr

load lib/common
load lib/tiny
load lib/matrix

# spans NAME: "ANSWER FIRST LAST" for each span in the JSON in $output, joined by commas.
spans() {
  jq -r --arg name "$1" '[.names[$name].spans[] | "\(.answer) \(.first) \(.last)"] | join(", ")' <<<"$output"
}

# Writes ./mktree LABEL DIR, which logs its calls in ./calls. v1.5 gains demo(), and the labels in
# $BROKEN fail.
tree_maker() {
  {
    echo '#!/bin/bash'
    declare -p KERNEL
    declare -f errata_tree
    cat <<'END'
echo "$1" >>calls
[[ " $BROKEN " != *" $1 "* ]] || { echo "error: no such commit $1"; exit 9; }
errata_tree "$2" 6.1.0 "$([ "${1##*.}" -lt 5 ] || echo 'int demo(void);')"
rm "$2/Module.symvers"
END
  } >mktree
  chmod +x mktree
}

@test "a probe's spans come in version order, with the declaration on each side of the change" {
  matrix_pack
  kfeat 0 history --probes ./pack.toml --without-o2ib "$RNEW" "$KOLD"
  assert_has "$output" "no -> yes in $RNEW, after $ROLD" '- include/linux/module.h:' \
    'struct module_memory mem[' '1 of 3 probes changed; asked 2 of 2 targets'
  assert_lacks "$output" HAVE_LIST
  kfeat 0 history --probes ./pack.toml --without-o2ib --name HAVE_LIST "$RNEW" "$KOLD" --json
  [ "$(spans HAVE_LIST)" = "yes $ROLD $RNEW" ]
  [ "$(jq -c '.names | keys' <<<"$output")" = '["HAVE_LIST"]' ]
}

@test "a C name changes when it comes, when its declaration does and when its export goes" {
  errata_tree trees/d 4.18.0-553.el8_10.x86_64
  errata_tree trees/c 4.18.0-553.8.1.el8_10.x86_64 'int demo(int id);'
  errata_tree trees/b 4.18.0-553.16.1.el8_10.x86_64 '' 'int demo(int renamed);'
  errata_tree trees/a 4.18.0-553.100.1.el8_10.x86_64 'int demo(int id, bool force);'
  sed -i '/\tkfree\t/d' trees/a/Module.symvers
  kfeat 0 history --name 'demo()' --name kfree --without-o2ib 'trees/*' --json
  output=${output//.el8_10.x86_64/}
  output=${output//4.18.0-/}
  [ "$(spans demo)" = 'absent 553 553, present 553.8.1 553.16.1, present 553.100.1 553.100.1' ]
  [ "$(spans kfree)" = 'present 553 553.100.1' ]
  [ "$(spans 'the export of kfree')" = 'exported 553 553.16.1, not exported 553.100.1 553.100.1' ]
  jq -e '.names.demo.changes[1].old.declarations[0] | .file == "include/linux/demo.h" and .line == 2' <<<"$output"
  kfeat 0 history --name demo --without-o2ib trees/[ab] --markdown
  assert_has "$output" 'declared differently in 4.18.0-553.100.1' $'+   int demo(int id, bool force);\n                     ^^^^^^^^^^'

  # A header that cannot be read does not make the name absent.
  echo '#include <linux/lost.h>' >>trees/b/include/linux/demo.h
  kfeat 3 history --name demo --without-o2ib trees/[ab]
  assert_has "$stderr" 'cannot tell whether a header declares demo' linux/lost.h
}

@test "--bisect prepares few trees, steps over a broken one and leaves none behind" {
  tree_maker
  mkdir tmp
  BROKEN=v1.3 TMPDIR=$PWD/tmp kfeat 0 history --name demo --bisect --prepare './mktree {name} {dir}' \
    --without-o2ib v1.{8..2} -o logs
  assert_has "$output" 'absent -> present in v1.5, after v1.4' 'assumes a single change' \
    'stepped over v1.3, which is broken' 'no such commit v1.3' 'asked 5 of 7 targets'
  [ "$(xargs <calls)" = 'v1.2 v1.8 v1.5 v1.3 v1.4' ]
  grep -q 'no such commit' logs/cells/v1.3/log.txt
  [ -z "$(ls tmp)" ]
}

@test "a label reaches --prepare as one word, and with every target broken there is no answer" {
  local label=$'a b; touch ran $(touch ran)\ec'
  kfeat 3 history --prepare 'printf "%s\n" {name} >>labels; : {dir}' "$label" rel/v2
  [ "$(sort labels)" = "$label"$'\nrel/v2' ]
  [ ! -e ran ]
  assert_has "$stderr" 'with 2 of 2 targets broken' 'left {dir} empty'
  assert_lacks "$output$stderr" $'\e'
}

@test "saved reports and matrices are targets, and one that was not asked breaks no span" {
  mkdir out
  saved_report 5.14.0-70.13.1.el9_0.x86_64 A=no B=yes >out/kfeat.json
  saved_report 5.14.0-427.13.1.el9_4.x86_64 A=- B=- >unasked.json
  { saved_report 5.14.0-570.12.1.el9_6.x86_64 A=yes B=yes; saved_report 5.14.0-503.11.1.el9_5.x86_64 A=yes B=yes; } |
    saved_matrix >matrix.json
  kfeat 0 history matrix.json unasked.json out
  assert_has "$output" '1 of 2 probes changed' \
    'no -> yes in one of 5.14.0-427.13.1.el9_4.x86_64, 5.14.0-503.11.1.el9_5.x86_64, after 5.14.0-70.13.1'
  kfeat 0 history matrix.json unasked.json out --json
  [ "$(spans B)" = 'yes 5.14.0-70.13.1.el9_0.x86_64 5.14.0-570.12.1.el9_6.x86_64' ]
  [ "$(jq -c .names.A.changes[0].between <<<"$output")" = '["5.14.0-427.13.1.el9_4.x86_64"]' ]
}

@test "--bisect unpacks a package only if it asks it" {
  mkdir -p tree/include/generated
  echo '#define UTS_RELEASE "2.0"' >tree/include/generated/utsrelease.h
  tar -czf kernel.tar.gz tree
  saved_report 1.0 HAVE_O2IB=no >first.json
  saved_report 3.0 HAVE_O2IB=no >same.json
  saved_report 3.0 HAVE_O2IB=yes >other.json
  kfeat 0 history --bisect --name HAVE_O2IB --cache-dir cache first.json same.json kernel.tar.gz --json
  [ "$(jq -c '.targets[1] | [.name, .status]' <<<"$output")" = '["2.0","not asked"]' ]
  [ -z "$(find . -path './cache/*' -name utsrelease.h)" ]
  kfeat 0 history --bisect --name HAVE_O2IB --cache-dir cache first.json other.json kernel.tar.gz
  assert_has "$output" 'stepped over 2.0'
  [ -n "$(find . -path './cache/*' -name utsrelease.h)" ]
}

@test "a release's name stays text in Markdown" {
  saved_report '1.0<b>|' A=no >a.json
  saved_report 2.0 A=yes >b.json
  kfeat 0 history a.json b.json --markdown
  assert_has "$output" '| no | 1.0&lt;b>\| | 1 target |'
  assert_lacks "$output" '<b>'
}

@test "a mistake in a target or a name is exit 2, with its cause" {
  saved_report 1.0 HAVE_THING=no >a.json
  kfeat 2 history
  kfeat 2 history a.json v1.0
  assert_has "$stderr" "'v1.0'" --prepare
  kfeat 2 history 'pkgs/*.rpm'
  assert_has "$stderr" "nothing matches 'pkgs/*.rpm'"
  kfeat 2 history v1 v2 --prepare 'make tree'
  assert_has "$stderr" '{dir}'
  kfeat 2 history a.json --name HAVE_THINK
  assert_has "$stderr" "did you mean 'HAVE_THING'"
  kfeat 2 history a.json --name 'a->b'
  assert_has "$stderr" "'a->b' is neither a probe nor a C name"
  echo '{' >cut.json
  kfeat 2 history a.json cut.json
  assert_has "$stderr" cut.json
  kfeat 2 history "$KOLD" --without-o2ib --name HAVE_O2IBB
  assert_has "$stderr" 'no target that was asked declares' "did you mean 'HAVE_O2IB'"
}
