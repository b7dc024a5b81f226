# --- Handing over to an installed kfeat ---
# It is given the probes as they were exported, and not its own built-in packs, which may differ.

# pack_file NAME TEXT...
pack_file() {
  mkdir -p "$work/packs/${1%/*}" 2>/dev/null || cannot_write "$work/packs"
  file=$work/packs/$1
  shift
  write "$file" "$@"
}

# in_work_folder COMMAND...: there, no kfeat.toml gives kfeat options that this script would lack.
in_work_folder() {
  cd "$work" && exec "$@"
}

# pass_on OPTION VALUE: adds it to $passed. What names a file is made absolute.
pass_on() {
  [ -n "$2" ] || return 0
  path=$2
  case $1:$2 in
    --with-o2ib:auto | --with-o2ib:yes | --with-o2ib:kernel | --with-o2ib:no) ;;
    --prefix:* | --jobs:* | --timeout:*) ;;
    --output:* | --modules-root:* | --with-linux-obj:* | *:*/*) absolute "$2" ;;
    *) [ ! -e "$2" ] || absolute "$2" ;;
  esac
  quote "$1" "$path"
  passed="$passed $quoted"
}

# Returns only if this script must do the work itself.
hand_over() {
  [ "${KFEAT-}" != no ] || return 0
  if ! program=$(command -v "${KFEAT:-kfeat}") || [ ! -x "$program" ]; then
    [ -z "${KFEAT-}" ] || notice "KFEAT is $KFEAT, which is no program, so this script does the work"
    return 0
  fi
  absolute "$program"
  program=$path
  version=$("$program" --version 2>/dev/null </dev/null) || return 0
  run_awk releases "list=$exported_by$newline${version#kfeat }"
  matches "$version" 'kfeat [0-9]*' && [ "kfeat $newest" = "$version" ] || return 0
  passed=
  for pack in $pack_names; do passed="$passed --probes $work/packs/$pack"; done
  # A build between two releases may have the version, and yet lack a key that the packs use.
  # shellcheck disable=SC2086  # the work folder's path has no spaces
  (in_work_folder "$program" list $passed) >/dev/null 2>&1 </dev/null || return 0

  pass_on --with-linux "$with_linux"
  pass_on --with-linux-obj "$with_linux_obj"
  pass_on --with-o2ib "$with_o2ib"
  pass_on --modules-root "$modules_root"
  pass_on --prefix "$macro_prefix"
  pass_on --output "$output_folder"
  pass_on --jobs "$job_limit"
  pass_on --timeout "$time_limit"
  passed="$passed ${accept_errata:+--o2ib-errata} ${no_symvers:+--no-symvers}"
  passed="$passed ${be_quiet:+--quiet} ${be_verbose:+--verbose}"
  [ -z "${KFEAT_ROOT-}" ] || { absolute "$KFEAT_ROOT" && KFEAT_ROOT=$path; }
  [ -z "${KFEAT_CACHE_DIR-}" ] || { absolute "$KFEAT_CACHE_DIR" && KFEAT_CACHE_DIR=$path; }
  eval "run_child in_work_folder \"\$program\" configure $passed $make_variables"
  [ "$child_status" -le 3 ] || fail 3 "$program ended with status $child_status" \
    'fix: try again, or set KFEAT=no to do without it'
  exit "$child_status"
}
