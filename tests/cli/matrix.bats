#!/usr/bin/env bats
# matrix and merge, on the tiny kernels. matrix_build.bats has the cells that build.
# shellcheck disable=SC2154  # bats sets stderr

load lib/common
load lib/tiny
load lib/matrix
load lib/ofed
load lib/packs

setup() {
  common_setup
  matrix_pack
}

# refused TEXT PART...: that matrix file is bad input, with these words.
refused() {
  printf '%b\n' "$1" >m.toml
  kfeat 2 matrix m.toml --list
  assert_has "$stderr" "${@:2}"
}

@test "a mistake in a matrix file is named with its line" {
  refused '' m.toml:1 'no cells'
  refused '\n[[target]' m.toml:2
  refused '[target]\nlinux = "a"' m.toml:1 '[[target]]'
  refused '[[target]]\nname = "a"' m.toml:1 "needs 'linux'"
  refused '[[target]]\nlinux = "a"\no2bi = "no"' m.toml:3 o2bi
  refused '[[target]]\nlinux = 6.1' m.toml:2
  refused '[[target]]\nlinux = "a"\no2ib = []' m.toml:3
  refused '[[product]]\nlinux = "trees/*"' m.toml:2 "nothing matches 'trees/*'"
  refused 'kabi = true\n[[target]]\nlinux = "a"' m.toml:1 "no cell has a 'build'"
  refused '\ntimeout = 0' m.toml:2 timeout
  refused '\nprobes = ["o2ibb"]' m.toml:2 o2ibb
  refused '[[target]]\nlinux = "a"\n[[target]]\nlinux = "a"' m.toml:3 "named 'a' already"
  kfeat 2 matrix m.toml --shard 3/2
  assert_has "$stderr" I/N
}

@test "a product pairs each OFED with its own kernel, less the exclusions" {
  mkdir trees
  ln -s "$KOLD" "$KNEW" "$KOLD_COMMON" trees
  make_ofed ofeds/mlnx-ofa_kernel-5.8 "$KOLD"
  make_ofed ofeds/mlnx-ofa_kernel-24.10 "$KNEW"
  make_ofed ofeds/stray "$KOLD"
  echo KVERSION=4.18.0 >ofeds/stray/configure.mk.kernel
  printf '%s\n' '[[product]]' 'linux = "trees/*"' 'o2ib = ["kernel", "ofeds/*"]' \
    "exclude = ['$ROLD', 'el7*']" >m.toml
  cd trees
  kfeat 0 matrix ../m.toml --list
  [ "$output" = "$(printf '%s\n' "$ROLD+ofed-5.8" "$RNEW" "$RNEW+ofed-24.10")" ]
  assert_has "$stderr" 'stray was built for 4.18.0' "'el7*' excludes no cell"
  kfeat 0 matrix ../m.toml --list --shard 2/2
  [ "$output" = "$RNEW" ]
}

@test "a product drops no kernel in silence, and tells twins apart" {
  make_ofed debug/mlnx-ofa_kernel-5.8 "$KOLD"
  make_ofed plain/mlnx-ofa_kernel-5.8 "$KOLD"
  echo damaged >kernel.rpm
  printf '%s\n' '[[product]]' "linux = ['$KOLD', '$KNEW', 'kernel.rpm']" 'o2ib = "*/mlnx-*"' >m.toml
  kfeat 0 matrix m.toml --list
  [ "$output" = "$(printf '%s\n' "$ROLD"+{debug,plain}-mlnx-ofa_kernel-5.8 kernel)" ]
  assert_has "$stderr" "none of these OFEDs was built for $RNEW"
}

@test "a glob passes over a package that holds no tree, but not over a damaged one or one that is named" {
  make_ofed mlnx-ofa_kernel-5.8 "$KOLD"
  tar -cf ofed-devel.tar mlnx-ofa_kernel-5.8
  tar -cf kernel-devel.tar -C "${KOLD%/*}" "${KOLD##*/}"
  tar -cf ofed-debuginfo.tar pack.toml
  cp ofed-debuginfo.tar kernel-matched.tar
  echo damaged >kernel-damaged.rpm
  printf '%s\n' '[[product]]' 'linux = "kernel-*"' 'o2ib = "ofed-*"' \
    '[[product]]' 'linux = "kernel-matched.tar"' >m.toml
  kfeat 0 matrix m.toml --list
  [ "$(sort <<<"$output" | xargs)" = "$ROLD+ofed-5.8 kernel-damaged kernel-matched" ]
  assert_has "$stderr" 'kernel-matched.tar is passed over' 'ofed-debuginfo.tar is passed over'
  refused "[[product]]\nlinux = '$KOLD'\no2ib = ['kernel', 'ofed-debug*']" m.toml:3 'matches no OFED'
}

@test "a broken cell and a failed build leave the other cells their answers" {
  { target gone ./gone; target old "$KOLD"; target new "$KNEW"
    target fails "$KOLD" 'build = "echo {name} {release} >mark; cat mark; exit 7"'; } >m.toml
  kfeat 1 matrix m.toml -o out
  [ "$(cells out)" = "gone=broken old=ok new=ok fails=failed" ]
  assert_has "$output" '2 of 4 targets passed; 1 of 3 probes differ' HAVE_MODULE_MEMORY 'build failed'
  assert_has "$(<out/cells/fails/log.txt)" "fails $ROLD"
  assert_has "$(<out/junit.xml)" 'tests="4" failures="1" errors="1"'
  grep -qxF '| HAVE_MODULE_MEMORY | no | yes |' out/matrix.md
  grep -qxF '#define HAVE_MODULE_MEMORY 1' out/cells/new/kfeat_config.h
  [ ! -e mark ]
}

@test "a cell past its time limit is broken, and leaves no process" {
  printf '#!/bin/sh\necho $$ >%s/pid\nexec sleep 1000\n' "$PWD" >stuck
  chmod +x stuck
  { target slow "$KOLD" 'timeout = 2' 'launcher = ["./stuck"]'; target old "$KOLD"; } >m.toml
  kfeat 1 matrix m.toml -o out
  [ "$(cells out)" = "slow=broken old=ok" ]
  assert_has "$(cell out slow .message)" './stuck' '2 s'
  run ! kill -0 "$(<pid)"
}

@test "a launcher runs the cell, and one that fails or is missing breaks just its own" {
  { target inside "$KOLD" 'launcher = ["env", "WHERE=inside"]' 'no-symvers = true' \
      'build = "printenv WHERE; touch m.ko"'
    target refused "$KOLD" 'launcher = ["sh", "-c", "echo no such partition >&2; exit 1"]'
    target missing "$KOLD" 'launcher = ["no-such-launcher"]'; } >m.toml
  kfeat 1 matrix m.toml -o out
  [ "$(cells out)" = "inside=ok refused=broken missing=broken" ]
  grep -qx inside out/cells/inside/log.txt
  assert_has "$output" 'no such partition' no-such-launcher
}

@test "a rerun starts neither make nor a compiler" {
  target old "$KOLD" >m.toml
  kfeat 0 matrix m.toml -o out
  traced execve matrix m.toml -o again
  assert_lacks "$(<trace)" '/make"' '/cc1"'
  assert_same_reports out again
}

@test "--baseline fails the cells whose answers changed" {
  { target moved "$KOLD"; target same "$KOLD"; } >m.toml
  kfeat 0 matrix m.toml -o before
  kfeat 0 matrix m.toml -o out --baseline before
  { target moved "$KNEW"; target same "$KOLD"; target added "$KOLD"; } >m.toml
  kfeat 1 matrix m.toml -o out --baseline before/matrix.json
  assert_has "$output" 'HAVE_MODULE_MEMORY: no in the baseline, now yes' '2 of 3 targets passed'
  assert_has "$stderr" 'the baseline lacks these targets: added'
  kfeat 2 matrix m.toml -o out --baseline out/cells/same/kfeat.json
}

@test "a run that would replace its baseline is refused, however the baseline is named" {
  local baseline
  saved_report 1.0 A=yes | saved_matrix >now.json
  kfeat 0 merge now.json
  cp kfeat-matrix/matrix.json kfeat-matrix/kept.json
  mkdir -p kfeat-matrix/cells/1.0
  cp now.json kfeat-matrix/cells/1.0
  ln -s kfeat-matrix/matrix.json link.json
  target 1.0 "$KOLD" >m.toml
  for baseline in kfeat-matrix kfeat-matrix/matrix.json link.json kfeat-matrix/cells/1.0/now.json; do
    kfeat 2 matrix m.toml --baseline "$baseline"
    assert_has "$stderr" 'would replace its own baseline'
  done
  kfeat 2 merge now.json --baseline kfeat-matrix
  cmp kfeat-matrix/{matrix,kept}.json
  kfeat 0 merge now.json --baseline kfeat-matrix/kept.json
}

@test "merged shards give the reports of one run, and must each be there once" {
  { target old "$KOLD"; target gone ./gone; target new "$KNEW"; } >m.toml
  kfeat 1 matrix m.toml -o whole
  kfeat 0 matrix m.toml -o s1 --shard 1/2
  kfeat 1 matrix m.toml -o s2 --shard 2/2
  kfeat 1 merge s2 s1 -o merged
  assert_same_reports whole merged
  cmp {whole,merged}/cells/new/kfeat_config.h
  assert_has "$(<merged/junit.xml)" "name=\"new\" time=\"$(<s1/cells/new/seconds.txt)\""
  assert_has "$(<merged/matrix.html)" 'href="cells/gone/log.txt"'
  jq 'del(.cells[0])' s1/matrix.json >less.json
  kfeat 2 merge less.json s2 -o merged
  assert_has "$stderr" 'do not hold cell 1'
  [ ! -e merged/junit.xml ]
  kfeat 2 merge s1 -o bad
  assert_has "$stderr" 'shard 2/2 is missing'
  kfeat 2 merge s1 s2 s1 -o bad
  assert_has "$stderr" 'shard 1/2 is given twice'
  sed -i '1i prefix = "X_"' m.toml
  kfeat 1 matrix m.toml -o other --shard 2/2
  kfeat 2 merge s1 other -o bad
  assert_has "$stderr" 'different matrices'
  [ ! -e bad ]
}

@test "a shard without cells is still a shard" {
  target old "$KOLD" >m.toml
  kfeat 0 matrix m.toml -o s1 --shard 1/2
  kfeat 0 matrix m.toml -o s2 --shard 2/2
  kfeat 0 merge s1 s2 -o merged
  [ "$(cells merged)" = old=ok ]
}

@test "names and diagnostics stay text in every format" {
  local name=$'../</script><b>&"|\e[31m $(touch ran)'
  target "$name" "$KOLD" "build = '''printf '%s \\377\\n' {name}; exit 1'''" >m.toml
  kfeat 1 matrix m.toml -o out
  assert_lacks "$output$stderr" $'\e'
  [ "$(jq -r '.cells[0].name' out/matrix.json)" = "$name" ]
  [ "$(find . -name log.txt -printf %d)" = 4 ]
  assert_has "$(cat out/cells/*/log.txt)" '(touch ran)'
  assert_lacks "$(<out/matrix.html)" '</script><b>'
  assert_lacks "$(<out/matrix.md)" $'\e'
  grep -qF '| ../&lt;/script>&lt;b>&amp;"\|' out/matrix.md
  run python3 -c 'from xml.etree.ElementTree import parse
print(parse("out/junit.xml").find(".//testcase").get("name"))'
  [ "$output" = "${name/$'\e'/ }" ]
}

@test "a folder named cells that kfeat did not make is left alone" {
  target old "$KOLD" >m.toml
  mkdir -p out/cells/old
  kfeat 2 matrix m.toml -o out
  assert_has "$stderr" 'kfeat did not make it'
}

@test "a file that has a report's name, and that kfeat did not make, is left alone" {
  local name
  target old "$KOLD" >m.toml
  for name in matrix.{json,md,html} junit.xml; do
    echo '{"mine": 1}' >"$name"
    kfeat 2 matrix m.toml -o .
    assert_has "$stderr" "$name is there already"
    [ "$(<"$name")" = '{"mine": 1}' ]
    rm "$name"
  done
  saved_report 1.0 A=yes | saved_matrix >matrix.json
  echo mine >matrix.md
  kfeat 2 merge matrix.json -o .
  [ "$(<matrix.md)" = mine ]
}
