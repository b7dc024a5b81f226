#!/usr/bin/env bats
# merge, on the results of separate runs. matrix.bats has the shards of one run.
# shellcheck disable=SC2154  # bats sets output and stderr

load lib/common
load lib/tiny
load lib/matrix

setup() {
  common_setup
  matrix_pack
}

# saved_run NAME RELEASE=ANSWER...: writes NAME/matrix.json, with a cell for each release.
saved_run() {
  local pair
  mkdir -p "$1"
  for pair in "${@:2}"; do saved_report "${pair%=*}" "A=${pair#*=}"; done | saved_matrix |
    jq --arg plan "$1" '.plan = $plan' >"$1/matrix.json"
}

@test "separate runs and whole sets of shards merge into the page of one run" {
  { target a "$KOLD"; target b "$KNEW"; target c "$KOLD"; } >split.toml
  { target d "$KNEW"; target gone ./gone; } >other.toml
  cat split.toml other.toml >all.toml
  kfeat 1 matrix all.toml -o whole
  kfeat 0 matrix split.toml -o s1 --shard 1/2
  kfeat 0 matrix split.toml -o s2 --shard 2/2
  kfeat 1 matrix other.toml -o other
  kfeat 1 merge s2 other s1 --runs 2 -o merged
  cmp {whole,merged}/matrix.md
  diff <(jq 'del(.plan)' whole/matrix.json) <(jq 'del(.plan)' merged/matrix.json)
  cmp {other,merged}/cells/d/log.txt
  assert_has "$(<merged/junit.xml)" 'tests="5"'
  kfeat 2 merge s2 other -o merged
  assert_has "$stderr" 'shard 1/2 is missing from the run of s2'
  [ ! -e merged/matrix.html ]
}

@test "a merged folder is an input to another merge, and a later baseline" {
  saved_run el8 4.18.0-553.8.1.el8_10.x86_64=no
  saved_run el9 5.14.0-570.12.1.el9_6.x86_64=yes
  saved_run deb 6.1.0-58-amd64=yes
  kfeat 0 merge el8 el9 -o rhel
  kfeat 0 merge rhel deb -o all
  [ "$(jq -c '[.cells[].index]' all/matrix.json)" = '[0,1,2]' ]
  kfeat 0 merge deb el9 el8 -o again --baseline all
  [ "$(jq .not_compared again/matrix.json)" = 0 ]
  saved_run el9 5.14.0-570.32.1.el9_6.x86_64=no
  kfeat 1 merge el8 el9 deb -o again --baseline all
  assert_has "$output" 'A: yes in the baseline, now no' '2 of 3 targets passed'
  kfeat 2 merge all el8 -o twice
  assert_has "$stderr" "the cell '4.18.0-553.8.1.el8_10.x86_64' is in both all and el8"
}

@test "a job that left no results never gives a smaller page" {
  saved_run results/a 1.0=yes
  saved_run results/b 2.0=yes
  kfeat 0 merge results/* --runs 2 -o out
  cp -r out before
  rm results/b/matrix.json
  kfeat 2 merge results/* -o out
  assert_has "$stderr" 'there are no results in results/b'
  [ ! -e out/matrix.html ]
  rmdir results/b
  kfeat 2 merge results/a results/b -o out
  kfeat 2 merge results/* --runs 2 -o out
  assert_has "$stderr" 'those of 1 run: results/a' 'which job left no results'
  kfeat 1 merge results/* --baseline before -o out
  assert_has "$output" 'target 2.0 has vanished'
}

@test "more runs than were announced are refused too" {
  saved_run a 1.0=yes
  saved_run b 2.0=yes
  kfeat 2 merge a b --runs 1
  assert_has "$stderr" 'those of 2 runs: a, b'
  kfeat 2 merge a b --runs 0
}

@test "two runs' cells of one name are refused, and labels keep both with their logs" {
  target k "$KOLD" >m.toml
  kfeat 0 matrix m.toml -o alma
  target k "$KNEW" >m.toml
  kfeat 0 matrix m.toml -o rocky
  kfeat 2 merge alma rocky -o out
  assert_has "$stderr" 'given twice: alma and rocky' 'label them'
  [ ! -e out ]
  kfeat 0 merge alma=alma rocky=rocky/matrix.json --runs 2 -o out
  [ "$(cells out)" = 'alma-k=ok rocky-k=ok' ]
  cmp alma/cells/k/log.txt out/cells/alma-k/log.txt
  cmp rocky/cells/k/log.txt out/cells/rocky-k/log.txt
  kfeat 1 merge alma=rocky rocky=rocky -o next --baseline out
  [ "$(jq -c '[.cells[].changes | length]' next/matrix.json)" = '[1,0]' ]
}

@test "a folder with = in its name is no label, and half a label is refused" {
  saved_run os=el9 1.0=yes
  kfeat 0 merge os=el9 -o out
  [ "$(cells out)" = 1.0=ok ]
  kfeat 2 merge =out
  kfeat 2 merge label=
  assert_has "$stderr" 'nor LABEL=DIR'
  kfeat 2 merge x=out -o out
  assert_has "$stderr" 'cannot be labelled in place'
  [ "$(cells out)" = 1.0=ok ]
}

@test "what runs found against baselines of their own is kept, but another run's cell has not vanished" {
  saved_run before 1.0=yes 2.0=yes 3.0=yes
  saved_run a 1.0=yes
  saved_run b 2.0=no
  saved_run c 4.0=yes
  kfeat 1 merge a -o held-a --baseline before
  kfeat 1 merge b -o held-b --baseline before
  kfeat 1 merge held-a held-b c -o out
  [ "$(jq -c '[.vanished, .not_compared, [.cells[].changes | length]]' out/matrix.json)" = '[["3.0"],1,[0,1,0]]' ]
}
