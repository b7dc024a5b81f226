#!/usr/bin/env bats
# The built-in packs: their answers on the real kernels, and their page in the docs.

load lib/common

TABLE=$CASES/catalogue.tsv
PACKS=(--probes o2ib --probes provider --probes net --probes lustre)

# probe_names PACK...: the probes that these packs' own files define.
probe_names() {
  local pack
  for pack; do
    sed -n 's/^\[\(.*\)\]$/\1/p' "$ROOT/probes/$pack"/*.toml
  done | LC_ALL=C sort -u
}

@test "the catalogue gives its answers on 6.1" {
  kfeat 0 configure --with-linux "$K61" --with-o2ib kernel "${PACKS[@]}"
  assert_table "$TABLE" 6.1
}

@test "the catalogue gives its answers on 6.12" {
  kfeat 0 configure --with-linux "$K612" --with-o2ib kernel "${PACKS[@]}"
  assert_table "$TABLE" 6.12
}

@test "every probe of the provider pack has said both yes and no" {
  grep -wFf <(probe_names provider) "$TABLE" >rows
  diff <(probe_names provider) <(grep -w yes rows | grep -w no | cut -f 1 | LC_ALL=C sort)
}

@test "every probe has a doc and a row of answers" {
  kfeat 0 configure --with-linux "$K61" --with-o2ib kernel "${PACKS[@]}"
  jq -e 'all(.results[]; .doc | length > 0)' kfeat.json
  diff <(probe_names o2ib provider net lustre) <(grep -v '^#' "$TABLE" | tail -n +2 | cut -f 1 | LC_ALL=C sort)
}

@test "the docs list each pack's probes, and mark those not seen to say both yes and no" {
  local pack
  # A number counts as seen both ways once it has had two values.
  awk -F '\t' '!/^#/ && rows++ {
    delete seen; kinds = 0
    for (i = 2; i <= NF; i++) if ($i != "skipped" && $i != "-" && !seen[$i]++) kinds++
    print $1 (kinds > 1 ? "" : " †")
  }' "$TABLE" >marks
  for pack in o2ib provider net lustre; do
    diff <(grep -wFf <(probe_names "$pack") marks | LC_ALL=C sort) \
      <(sed -n "/^## $pack\$/,/^## /s/^| \`\([A-Za-z0-9_]*\)\`\([^|]*\) |.*/\1\2/p" "$ROOT/docs/catalogue.md" |
        LC_ALL=C sort)
  done
}
