#!/usr/bin/env bats
# kfeat history, on the tiny kernels, on errata made from them, and on saved reports.
# shellcheck disable=SC2154,SC2030,SC2031  # bats sets output and stderr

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

# changed_names: the names that change in the JSON in $output.
changed_names() {
  jq -r '[.names | to_entries[] | select(.value.changes != []) | .key] | join(",")' <<<"$output"
}

# compare_pairs NAME|OLD|NEW...: runs history for each NAME on two trees that declare it so.
compare_pairs() {
  local row name old new names=() olds=() news=()
  for row; do
    IFS='|' read -r name old new <<<"$row"
    [ -z "$name" ] || names+=(--name "$name")
    olds+=("$(printf %b "$old")")
    news+=("$(printf %b "${new:-$old}")")
  done
  errata_tree trees/a 1.0 "${olds[@]}"
  errata_tree trees/b 2.0 '' "${news[@]}"
  kfeat 0 history "${names[@]}" --without-o2ib trees/[ab] --json
}

@test "a number, a body and a layout are changes, wherever the cause lies" {
  compare_pairs \
    '|#define D_N 1\n#define D_S "a"|#define D_N 2\n#define D_S "b"\n#define D_ON' \
    'D_B|enum {\nD_A,\nD_B,\n};|enum {\nD_A,\nD_NEW,\nD_B,\n};' \
    'D_NUMBER|#define D_NUMBER (D_N + 1)' \
    'D_TEXT|#define D_TEXT D_S' \
    'd_swap|#define d_swap(a, b) (a - b)|#define d_swap(b, a) (a - b)' \
    'd_wide|#define d_wide(a) (1 << (a))|#define d_wide(a) (1UL << (a))' \
    'd_late|int d_late(int a);\nint d_late(int a) { return a; }|int d_late(int a);\nint d_late(int a) { return -a; }' \
    'd_uses|static inline int d_uses(int a) { return a & D_N; }' \
    'd_if|static inline int d_if(int a)\n{\n#ifdef D_ON\na++;\n#endif\nreturn a;\n}' \
    'd_plus|static inline int d_plus(int a, int b) { return a++ + b; }|static inline int d_plus(int a, int b) { return a + ++b; }' \
    'd_shift|#define d_shift(a) (D_N << (a))' \
    'd_times|#define d_times(a) ((a) * 1000)|#define d_times(a) ((a) * 1000ULL)' \
    '|#define d_alias in.x' 'struct d_s.d_alias|' \
    'enum d_e|enum d_e { D_E = D_N };' \
    'struct d_s.in.x|struct d_s { struct { char x[D_N]; } in; };' \
    'struct d_p|struct d_p { char c; int i; };|struct d_p { char c; int i; } __attribute__((packed));'
  jq -e '.names | length == 15 and all(.changes | length == 1)' <<<"$output"
  jq -e '.names.D_B.changes[0] | .old.value == 1 and .new.value == 2' <<<"$output"
  kfeat 0 history --name D_B --name d_late --name d_uses --without-o2ib trees/[ab]
  assert_has "$output" '+   its value is 2' 'return -a;' 'as compiled:' '& 2 ;'
}

@test "a value that is spelt anew, a moved line and a renamed parameter are no change" {
  compare_pairs \
    '|#define D_BIT(n) (1UL << (n))\n#define d_here() __LINE__' \
    'D_FLAG|#define D_FLAG (1 << 3)|#define D_FLAG D_BIT(3)' \
    'D_EIGHT|#define D_EIGHT 8|enum {\nD_EIGHT = 0x8\n};' \
    'D_OPEN|#define D_OPEN {' \
    'd_mask|#define d_mask(a) ((a) & (1 << 3))|#define d_mask(b) ((b) & D_BIT(3))' \
    'd_f|static inline int d_f(int a) { return a + 8; }|static inline int d_f(int b)\n{\n/* new */ return b + 0x8;\n}' \
    'd_line|static inline int d_line(void)\n{\n#if 1\nreturn d_here();\n#endif\n}' \
    'struct d_s|struct d_s { int (*f)(int a); char x[8]; };|struct d_s {\nint (*f)(int b);\nchar x[D_FLAG];\n};'
  [ "$(changed_names)" = '' ]
  jq -e '.names | length == 7 and all(.spans[0].answer == "present")' <<<"$output"
}

@test "members, headers, exports and macros with a prefix are names, as other commands print them" {
  errata_tree trees/a 1.0 'struct demo { int kept; };' 'int demo_f(void);'
  errata_tree trees/b 2.0 'struct demo { int kept; long added; };'
  touch trees/b/include/linux/fresh.h
  printf '0x1\tdemo_f\tdrivers/demo\tEXPORT_SYMBOL\t\n' >>symvers
  sed -i "1r symvers" trees/a/Module.symvers
  kfeat 0 history --name 'struct demo.kept' --name 'struct demo.added' --name linux/fresh.h \
    --name 'the export of demo_f' --name 'the export of kfree' --without-o2ib trees/[ab] --json
  [ "$(changed_names)" = 'struct demo.added,linux/fresh.h,demo_f,the export of demo_f' ]
  [ "$(spans 'the export of kfree')" = 'exported 1.0 2.0' ]

  matrix_pack
  kfeat 0 history --probes ./pack.toml --name MY_HAVE_LIST --without-o2ib trees/[ab] --json
  [ "$(spans HAVE_LIST)" = 'yes 1.0 2.0' ]
  saved_report 1.0 A=no | jq '.prefix = "MY_"' >a.json
  saved_report 2.0 A=yes >b.json
  kfeat 0 history a.json b.json --name MY_A --name OUR_A --prefix OUR_ --json
  [ "$(changed_names)" = A ]
}

@test "a C name is not called unchanged across a saved report, which cannot tell" {
  saved_report 1.0 A=no >a.json
  kfeat 0 history a.json "$KOLD" --name kfree --without-o2ib
  assert_has "$output" '1 not compared'
  assert_has "$(grep '  not compared' <<<"$output")" 1.0
}
