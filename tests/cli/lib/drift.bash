# For the sources under tests/cases/drift, which say in comments what drifts on each line.
# shellcheck disable=SC2154  # bats sets output

# assert_drift DIR: the JSON in $output lists just the "/* drift: CHANGE NAME */" comments in DIR.
assert_drift() {
  diff <(grep -rno --include='*.[ch]' 'drift: [^*]*' "$1" | sed 's|^[^:]*/||; s/:drift://; s/ $//' | sort) \
    <(jq -r '.source[] | "\(.uses[] | sub(".*/"; "")) \(.change) \(.name)"' <<<"$output" | sort)
}

# write FILE LINE...: a C file of the module, whose first line includes linux/module.h.
write() {
  mkdir -p "$(dirname "src/$1")"
  printf '%s\n' '#include <linux/module.h>' "${@:2}" >"src/$1"
}

changes() { jq -r '[.source[] | "\(.name)=\(.breaks)"] | join(" ")' <<<"$output"; }
places() { jq -r "[$1[] | \"\(.file):\(.line)\"] | unique | join(\" \")" <<<"$output"; }
