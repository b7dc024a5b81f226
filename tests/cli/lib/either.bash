# For the files whose tests hold for kfeat and for the exported script alike. tests/script has a link
# to each, and under that name `kfeat STATUS configure` runs the script. Load this last.
# shellcheck disable=SC2154  # bats sets output

through_script() { [[ $BATS_TEST_DIRNAME == */script ]]; }

through_script || return 0
load lib/export

# export_once PACK...: writes ./kfeat-configure. Most tests have the same packs, and share one export.
export_once() {
  local kept
  kept=$BATS_RUN_TMPDIR/exported-$(find "$@" -type f -exec sha1sum {} + | sort | sha1sum | cut -c 1-40)
  [ -e "$kept/kfeat-configure" ] || "$KFEAT" export -q "${@/#/--probes=}" -o "$kept" || return
  cp "$kept/kfeat-configure" .
}

# kfeat STATUS configure ARGS...: exports the packs among the arguments, and gives the script the rest.
# After a success its outputs must be kfeat's byte for byte, whose report then stands beside them.
kfeat() {
  [ "$2" = configure ] || { echo "the script cannot stand in for kfeat $2" >&2 && return 1; }
  local expected=$1 packs=() words=() folder=. theirs=$BATS_TEST_TMPDIR/from-kfeat name
  shift 2
  while [ $# -gt 0 ]; do
    case $1 in
      --probes) packs+=("$2") && shift ;;
      -o) folder=$2 && shift ;;
      *) words+=("$1") ;;
    esac
    shift
  done
  export_once "${packs[@]}" || return
  script "$expected" --verbose "${words[@]}" -o "$folder" || return
  [ "$expected" -eq 0 ] || return 0
  "$KFEAT" configure -q "${packs[@]/#/--probes=}" "${words[@]}" -o "$theirs" || return
  for name in "${OUTPUTS[@]}"; do diff -a "$theirs/$name" "$folder/$name" || return; done
  cp "$theirs/kfeat.json" "$folder"
}

# reason NAME: what the script's last run said about that answer.
reason() {
  grep -A1 "^checking $1 " <<<"$output"
}
