# --- Asking the probes, in rounds ---
# In each round, awk reads what the last one's compiles gave, walks the probes' steps as far as it
# can, and writes the next compiles as jobs. Make then runs those.

# run_job WORK NUMBER: the job's file sets the command, its $object, and readelf's $listing options.
run_job() {
  job=$1/jobs/$2 object='' listing='' whole=y
  trap 'stop_child; exit 3' HUP TERM
  # shellcheck disable=SC1090  # written by rounds.awk
  [ ! -e "$1/stop" ] && . "$job.sh" && cd "$compile_folder" || exit 0
  limited "$@" 2>"$job.log" >/dev/null </dev/null
  status=$child_status
  if [ "$status" -eq 0 ]; then [ -s "$object" ] || whole=no; else ends_in_newline "$job.log" || whole=no; fi
  # After a kill or a hang the run ends, so no other job need start.
  [ "$status" -lt 124 ] || true >"${job%/*/*}/stop"
  if [ "$status$whole" = 0y ] && [ -n "$listing" ]; then
    # shellcheck disable=SC2086  # a list of options
    "$readelf" -W $listing "$object" >"$job.txt" 2>"$job.err" || echo 'readelf failed' >>"$job.err"
  fi
  echo "$status $whole end" >"$job.done"
  exit 0
}

# The rest of this script, which is mostly data, need not be read for a job.
if [ "${1-}" = --job ] && [ $# -eq 3 ]; then run_job "$2" "$3"; fi

# look_up "KIND PATH": awk cannot tell a file that is absent from one that it may not read.
look_up() {
  state=absent
  if [ "${1%% *}" = file ]; then
    ! is_file "${1#* }" || state=there
  elif can_read "${1#* }"; then
    state=there
    ends_in_newline "${1#* }" || { [ -s "${1#* }" ] && state='cut short'; } || state=empty
  fi
  printf '%s\t%s\n' "$1" "$state" 2>/dev/null >>"$work/journal" || cannot_write "$work/journal"
}

run_round() {
  lookups='' jobs='' unwanted='' said='' notices='' finished=''
  run_awk 'plan steps rounds diagnostics object preprocessed exports' "work=$work" "cwd=$compile_folder" \
    "compiler=$compiler" "flag_sets=$flag_sets" "readelf=$readelf" "has_timeout=$has_timeout" \
    "time_limit=$time_limit" "kernel=$kernel_objects" "release=$kernel_release" "with_o2ib=$with_o2ib" \
    "ofed=$ofed" "ofed_flags=$ofed_flags" "passed_over=$passed_over" "no_symvers=$no_symvers" \
    "extra_symvers=$others_symvers"
  [ -z "$said" ] || notice "$said"
  for_each "$notices" notice
  # shellcheck disable=SC2086  # the work folder's path has no spaces
  [ -z "$unwanted" ] || rm -f $unwanted
  for_each "$lookups" look_up
  [ -n "$jobs" ] || return 0
  run_child env MAKEFLAGS="$outer_jobs" make -k -s -r -C "$work" "jobs=$jobs" >/dev/null 2>"$work/make.err" ||
    fail 3 "the probes were not all asked: $(first_error "$work/make.err")" \
      'fix: see whether memory or the disk under TMPDIR is full'
}

ask_probes() {
  cat -- "$0" 2>/dev/null >"$work/script" || fail 3 "cannot copy $0 to $work" \
    'fix: run this script from a file, and see whether the disk under TMPDIR is full'
  mkdir "$work/jobs" 2>/dev/null || cannot_write "$work/jobs"
  write "$work/journal" ''
  # shellcheck disable=SC2016  # the variables are make's
  write "$work/Makefile" '.PHONY: all $(jobs)\nall: $(jobs)\n$(jobs): ; exec sh script --job $(CURDIR) $@\n'
  unpack_plan
  others_symvers=
  for file in $extra_symvers; do
    # Modpost runs in the object tree.
    case $file in /*) ;; *) file=$kernel_objects/$file ;; esac
    if [ -z "$ofed_symvers" ] || ! same_file "$file" "$ofed_symvers"; then others_symvers="$others_symvers $file"; fi
  done
  [ -z "$job_limit" ] || outer_jobs=-j$job_limit
  outer_jobs=${outer_jobs:--j$(nproc 2>/dev/null || echo 1)}
  finished=
  while [ -z "$finished" ]; do run_round; done
}
