#!/usr/bin/env bats
# matrix.html in headless Chromium. KFEAT_SCREENSHOTS names a folder that keeps pictures of it.

load ../cli/lib/common
load ../cli/lib/matrix

# browse STEP...: drive.py on out/matrix.html; $lines has a line for each show.
browse() {
  run --separate-stderr /usr/bin/python3 "$BATS_TEST_DIRNAME/drive.py" out/matrix.html "$@"
  printf '%s\n' "$output" "${stderr:-}"
  [ "$status" -eq 0 ]
}

@test "the page filters, and opens a cell to its declaration and diagnostic" {
  matrix_pack
  local name='</script><img src=x>'
  { target old "$K61"; target "$name" "$K61"; target new "$K612"; target gone ./gone; } >m.toml
  kfeat 1 matrix m.toml -o out
  browse 'show=tbody tr > *' 'show=#targets th' 'show=#problems summary' \
    "shot=${KFEAT_SCREENSHOTS:-.}/small.png" \
    type=nothing 'show=tbody th' type=new 'show=tbody td' type= 'click=#differing' 'show=tbody th' \
    'click=tbody td' 'show=#evidence > *' "shot=${KFEAT_SCREENSHOTS:-.}/cell.png" \
    'click=#detail button' 'click=#outcomes .failed a' show=body
  [ "${lines[0]}" = 'HAVE_MODULE_MEMORY no yes HAVE_LIST yes yes HAVE_NOTHING no no' ]
  [ "${lines[1]}" = "probe A (2 alike) old $name B new" ]
  assert_has "${lines[2]}" 'gone: broken'
  [ "${lines[3]}" = HAVE_NOTHING ]
  [ "${lines[4]}" = 'yes yes no' ]
  [ "${lines[5]}" = HAVE_MODULE_MEMORY ]
  assert_has "${lines[6]}" "$name" include/linux/module.h 'struct module {' 'no member named'
  [ "${lines[7]}" = "$(tr -s ' \n' ' ' <out/cells/gone/log.txt | sed 's/^ //; s/ $//')" ]
}

@test "twelve releases fit 1,400 pixels in version order, with their outcomes and each change marked" {
  local minor
  for minor in {12..1}; do
    saved_report "5.14.0-$((minor * 50)).13.1.el9_$minor.x86_64" HAVE_A_PROBE_WITH_QUITE_A_LONG_NAME_5ARG=yes \
      "FLIPS=$([ $((minor % 2)) -eq 0 ] && echo yes || echo no)" "ONCE=$([ "$minor" -lt 10 ] && echo no || echo yes)"
  done | saved_matrix >saved.json
  kfeat 0 merge saved.json -o out
  browse overflow=main overflow=#outcomes 'show=#outcomes li:first-child' 'show=#targets th:last-child' \
    type=once 'show=td.changed' 'show=td:nth-child(11).changed'
  [ "${lines[0]} ${lines[1]}" = '0 0 0 0' ]
  [ "${lines[2]}" = '5.14.0-50.13.1.el9_1.x86_64 ok' ]
  assert_has "${lines[3]}" el9_12
  [ "${lines[4]} ${lines[5]}" = 'yes yes' ]
}

@test "columns are grouped by distribution, within which a change is marked" {
  { saved_report 4.18.0-553.el8_10.x86_64 A=no; saved_report 5.14.0-570.el9_6.x86_64 A=yes
    saved_report 5.3.18-57-default A=no; saved_report 6.1.0-59-amd64 A=yes
    saved_report 5.10.0-30-amd64 A=yes; } | saved_matrix >saved.json
  kfeat 0 merge saved.json -o out
  browse 'show=#distributions th' 'show=td' 'show=td.changed' "shot=${KFEAT_SCREENSHOTS:-.}/distributions.png" \
    type=suse 'show=#distributions th' 'show=td'
  [ "${lines[*]}" = 'Debian RHEL SUSE yes no yes no yes SUSE no' ]
}

@test "the page holds 100 targets by 500 probes" {
  python3 "$BATS_TEST_DIRNAME/large.py" >large.json
  kfeat 0 merge large.json -o out
  browse 'show=#shown' "shot=${KFEAT_SCREENSHOTS:-.}/large.png" 'type=_495 -299.' 'show=tbody tr > *' \
    'click=tbody tr:not([hidden]) td:last-child' 'show=#evidence pre'
  [ "${lines[0]}" = '500 of 500 probes shown' ]
  [ "${lines[1]}" = 'HAVE_IB_FEATURE_495 yes' ]
  [ "${lines[2]}" = 'int feature_495(int on_99);' ]
}
