#!/usr/bin/env bats
# What was written for the first release, or by it, keeps working. The files in cases/format-1 were
# made with that release, and must never be regenerated.
# shellcheck disable=SC2154  # bats sets output

load lib/common
load lib/tiny

setup() {
  common_setup
  cp "$CASES"/format-1/* .
}

@test "its kfeat.toml, pack and template give what they gave" {
  kfeat 0 configure --with-linux "$KOLD"
  diff answers.txt out/answers.txt
  # Every key that its kfeat.json had is still there.
  local keys='[paths | map(strings) | join(".")] | unique[]'
  [ -z "$(comm -23 <(jq -r "$keys" kfeat.json | sort) <(jq -r "$keys" out/kfeat.json | sort))" ]
}

@test "its kfeat.json opens whole" {
  kfeat 0 diff kfeat.json "$KOLD" --json
  [ "$(jq .compared <<<"$output")" -eq "$(jq '.results | length' kfeat.json)" ]
  # That release did not record make_args.
  [ "$(jq -S .old <<<"$output")" = "$(jq -S '.target + {make_args: [], compiler_choice: null}' kfeat.json)" ]
}

@test "its matrix file runs, and its matrix.json serves as a baseline and opens whole" {
  # A cell of a product is named by its kernel's release.
  tiny_kernel kernel-tree 6.1.0-59-amd64
  # Its build makes no module, which has become a finding.
  kfeat 1 matrix matrix.toml -o now --baseline matrix.json
  [ "$(jq -c '[.cells[] | [.stage, .changes, .baseline.compared > 0]]' now/matrix.json)" = '[[null,[],true],["build",[],true]]' ]
  [ "$(jq -c '[.cells[].name]' now/matrix.json)" = "$(jq -c '[.cells[].name]' matrix.json)" ]
  kfeat 0 merge matrix.json -o merged
  jq -e --slurpfile old matrix.json 'contains($old[0])' merged/matrix.json
}

@test "each of its commands still has each of its flags" {
  local command flags flag
  while read -r command flags; do
    kfeat 0 "$command" --help
    for flag in $flags; do grep -qE -- "^  (-.,)?${flag}[ ,]" <<<"$output"; done
  done <flags.txt
}

@test "each of its built-in packs still defines each of its macros" {
  local pack
  for pack in o2ib net lustre verbs; do
    "$KFEAT" list --json --probes "$pack" | jq -r --arg pack "$pack" '.probes | keys[] | $pack + " " + .'
  done >now.txt
  run -1 grep -vxFf now.txt macros.txt
}
