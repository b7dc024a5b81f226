#!/usr/bin/env bats
# A matrix must not pass in silence: errata against a baseline, probes that were not asked, modules
# that were not verified, and what is left of a build that fails or is stopped.
# shellcheck disable=SC2154  # bats sets output and stderr

load lib/common
load lib/tiny
load lib/matrix

# assert_in_every_report DIR TEXT: on the terminal, and in the three reports that people read.
assert_in_every_report() {
  local report
  assert_has "$output" "$2"
  for report in matrix.{md,html} junit.xml; do assert_has "$(<"$1/$report")" "$2" || return; done
}

@test "--baseline compares an errata kernel with the one that it replaced" {
  printf '%s\n' '[HAVE_DEMO]' 'function = "demo"' 'includes = ["linux/demo.h"]' >pack.toml
  printf '%s\n' 'probes = ["./pack.toml"]' '[[product]]' 'linux = "trees/*"' 'o2ib = "kernel"' >m.toml
  errata_tree trees/old 4.18.0-553.8.1.el8_10.x86_64
  kfeat 0 matrix m.toml -o before
  rm -r trees/old
  errata_tree trees/new 4.18.0-553.16.1.el8_10.x86_64 'int demo(void);'
  kfeat 1 matrix m.toml -o out --baseline before
  assert_in_every_report out 'HAVE_DEMO: no in the baseline, now yes'
  assert_in_every_report out 's 4.18.0-553.8.1.el8_10.x86_64'
  assert_has "$(<out/junit.xml)" 'failures="1"'
}

@test "another series, flavour or stack is not compared, and every report counts those cells" {
  local release
  for release in 5.14.0-427.13.1.el9_4.x86_64 6.1.0-58-amd64 6.8.0-31-generic; do saved_report "$release" A=no; done |
    saved_matrix >before.json
  for release in 5.14.0-503.11.1.el9_5.x86_64 6.1.0-59-rt-amd64 6.8.0-35-generic 6.1.0-59-amd64; do
    saved_report "$release" A=yes
  done | saved_matrix | jq '.cells[2].report.target.o2ib = {stack: "external", version: "24.10"}' >now.json
  kfeat 1 merge now.json -o out --baseline before.json
  assert_in_every_report out '3 targets not compared with the baseline'
  [ "$(jq -c '[.not_compared, .cells[].baseline.cell]' out/matrix.json)" = '[3,null,null,null,"6.1.0-58-amd64"]' ]
}

@test "a cell of another shard has not vanished" {
  matrix_pack
  { target old "$KOLD"; target added "$KOLD"; } >m.toml
  kfeat 0 matrix m.toml -o before --shard 1/2
  kfeat 1 matrix m.toml -o out --shard 2/2 --baseline before
  assert_has "$output" 'no answer was compared'
  [ "$(jq -c '[.vanished, .cells[0].baseline.cell]' out/matrix.json)" = '[null,null]' ]
}

@test "a cell that has vanished is a finding in every report" {
  { saved_report 1.0 A=yes; saved_report 2.0 A=yes; } | saved_matrix >before.json
  saved_report 1.0 A=yes | saved_matrix >now.json
  kfeat 1 merge now.json -o out --baseline before.json
  assert_in_every_report out 'target 2.0 has vanished'
  assert_has "$(<out/junit.xml)" 'tests="2" failures="1"'
  [ "$(jq -c '[.passed, .vanished]' out/matrix.json)" = '[false,["2.0"]]' ]
  kfeat 1 merge out -o again -q
  assert_has "$stderr" 'target 2.0 has vanished'
}

@test "one update may replace several cells" {
  { saved_report 6.1.0-57-amd64 A=yes; saved_report 6.1.0-58-amd64 A=yes; } | saved_matrix >before.json
  saved_report 6.1.0-59-amd64 A=yes | saved_matrix >now.json
  kfeat 0 merge now.json -o out --baseline before.json
}

@test "a cell that shares no probe with its baseline is a finding, though another cell is compared" {
  { saved_report 1.0 A=yes; saved_report 2.0 A=yes; } | saved_matrix >before.json
  { saved_report 1.0 A=yes; saved_report 2.0 B=yes; } | saved_matrix >now.json
  kfeat 1 merge now.json -o out --baseline before.json
  assert_in_every_report out '2.0 has no answered probe in common'
  kfeat 1 merge out -o again
}

@test "merge finds the vanished cells that its shards could not tell from replaced ones" {
  matrix_pack
  { target a "$KOLD"; target b "$KOLD"; target renamed "$KOLD"; target dropped "$KNEW"; } >m.toml
  kfeat 0 matrix m.toml -o before
  { target a "$KOLD"; target b "$KOLD"; target new1 "$KOLD"; target new2 "$KOLD"; } >m.toml
  kfeat 0 matrix m.toml -o s1 --shard 1/2 --baseline before
  assert_has "$stderr" 'only merge can tell' dropped
  kfeat 0 matrix m.toml -o s2 --shard 2/2 --baseline before
  kfeat 1 merge s1 s2 -o merged
  [ "$(jq -c .vanished merged/matrix.json)" = '["dropped"]' ]
  kfeat 1 matrix m.toml -o whole --baseline before
  assert_same_reports whole merged
}

@test "a run that is stopped or refused leaves none of the earlier reports" {
  matrix_pack
  target old "$KOLD" >m.toml
  kfeat 0 matrix m.toml -o out
  cp -r out refused
  kfeat 0 matrix m.toml -o out --list
  [ -e out/junit.xml ]
  # The launcher's parent is the matrix.
  target old "$KOLD" "launcher = ['sh', '-c', 'kill \$PPID; exec sleep 1000']" >m.toml
  run -143 "$KFEAT" matrix m.toml -o out
  [ "$(ls out)" = cells ]
  kfeat 2 matrix missing.toml -o refused
  [ "$(ls refused)" = cells ]
}

@test "a probe that was not asked differs from no answer, but another skip does" {
  { saved_report 1.0 EXPORT=yes GATED=yes; saved_report 2.0 EXPORT=yes GATED=yes; } | saved_matrix >before.json
  { saved_report 1.0 EXPORT=- GATED=yes; saved_report 2.0 EXPORT=yes GATED=skipped; } | saved_matrix >now.json
  kfeat 1 merge now.json -o out --baseline before.json
  assert_in_every_report out '1 of 2 targets passed; 1 of 2 probes differ, 1 not compared'
  [ "$(cell out 1.0 '.baseline.not_compared[]')" = EXPORT ]
  [ "$(cell out 2.0 '.changes[].probe')" = GATED ]
}

@test "modules that could not be verified are kept, and every report says so" {
  matrix_pack
  target old "$KOLD" 'no-symvers = true' 'build = "mkdir driver; echo built >driver/m.ko"' >m.toml
  kfeat 0 matrix m.toml -o out
  assert_in_every_report out 'the modules are not verified'
  assert_has "$output" 'ok, not verified' '1 build not verified'
  assert_has "$(cell out old .unverified)" no-symvers
  [ "$(<out/cells/old/modules/driver/m.ko)" = built ]
}

@test "JUnit has every error of a failed build, and the summaries the first few" {
  matrix_pack
  printf 'int f%s(void) { return missing%s; }\n' {1..30}{,} >bad.c
  echo 'char *g(void) { int unused; return "error: only quoted"; }' >>bad.c
  printf 'all:\n\t@gcc -Wunused-variable -c bad.c\n' >Makefile
  target old "$KOLD" 'build = "make"' >m.toml
  kfeat 1 matrix m.toml -o out
  [ "$(grep -o 'bad.c:[0-9]*:[0-9]*: error' out/junit.xml | sort -u | wc -l)" -eq 30 ]
  assert_has "$output" bad.c:5: 'all 30 errors'
  assert_lacks "$output" bad.c:30:
}

@test "a cell that times out keeps its answers and its log so far" {
  matrix_pack
  target slow "$KOLD" >warm.toml
  kfeat 0 matrix warm.toml -o warm
  target slow "$KOLD" 'timeout = 5' "build = 'echo got this far | tr a-z A-Z; sleep 1000'" >m.toml
  kfeat 1 matrix m.toml -o out
  assert_has "$(<out/junit.xml)" 'name="slow" time="5.000"'
  assert_has "$(<out/cells/slow/log.txt)" HAVE_LIST 'GOT THIS FAR' 'timed out after 5 s'
  [ "$(cell out slow '[.status, .stage, .report.results.HAVE_LIST.answer] | join(" ")')" = 'broken build yes' ]
}
