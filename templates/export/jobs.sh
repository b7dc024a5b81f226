# --- Running the jobs under make ---

# What the main script has learnt of the target, and each job needs.
job_variables='be_quiet time_limit has_timeout with_o2ib no_symvers kernel_objects kernel_release
  enabled_options other_options many_modules landmarks extra_symvers ofed ofed_flags passed_over compiler
  compile_folder readelf flags unforced_flags werror_flags unforced_werror_flags'

# stop_unless_broken FOLDER: after a fault of the toolchain, no job starts another probe.
stop_unless_broken() {
  [ -e "$1/broken" ] || { write "$work/stop" '' && exit 0; }
}

# use_includes KEY=VALUE...: begins a job's file, with what its probes have in common. $lenient
# says that none of its own flags turns warnings into errors.
use_includes() {
  werror='' lenient='' cflags='' unforced_cflags='' first_includes='' defines='' later_includes=''
  file_includes='' functions='' compiled_probes=0
  for word; do eval "${word%%=*}=\${word#*=}"; done
  includes_text "$first_includes" "$defines" "$later_includes"
  batch_head=$head
  inspect_compiler
}

# probe NAME METHOD KEY=VALUE...: a line of a job's file.
probe() {
  [ ! -e "$work/stop" ] || exit 0
  run_child ask "$@" || stop_unless_broken "$work/probes/$1"
}

# run_job WORK NUMBER: make starts this script again for each job.
run_job() {
  work=$1 batch=$1/jobs/$2 folder=$1/jobs/$2 fault_file=$1/jobs/$2.fault compiles=0
  [ ! -e "$work/stop" ] || exit 0
  # Only a probe may be broken without stopping the others.
  trap '[ ! -e "$fault_file" ] || true 2>/dev/null >"$work/stop"; rm -rf "$batch"' EXIT
  trap 'stop_child; exit 3' HUP TERM
  mkdir "$batch" 2>/dev/null || cannot_write "$batch"
  # shellcheck disable=SC1091  # written by run_jobs
  . "$work/target"
  cd "$compile_folder" || cannot_read "$compile_folder"
  # shellcheck disable=SC1090  # written by unpack_jobs
  . "$batch.sh"
}

# Ends the run with the first fault, and names the other probes that have one.
report_faults() {
  first='' others=''
  set +f
  set -- "$work"/jobs/*.fault
  set -f
  for name in $asked_names; do
    [ ! -e "$work/probes/$name/fault" ] || set -- "$@" "$work/probes/$name/fault"
  done
  for file; do
    [ -s "$file" ] || continue
    name=${file%/fault}
    if [ -z "$first" ]; then first=$file; elif [ "$name" != "$file" ]; then others="$others ${name##*/}"; fi
  done
  [ -n "$first" ] || return 0
  read -r status <"$first"
  has '1 2' "$status" || status=3
  fail "$status" "$(sed 1d "$first")${others:+${newline}these cannot be asked either:$others}"
}

run_jobs() {
  text=
  for name in $job_variables; do
    eval "quote \"\$$name\""
    text=$text$name=$quoted$newline
  done
  printf %s "$text" 2>/dev/null >"$work/target" || cannot_write "$work/target"
  cat -- "$0" 2>/dev/null >"$work/script" || fail 3 "cannot copy $0 to $work" \
    'fix: run this script from a file, and see whether the disk under TMPDIR is full'
  mkdir "$work/jobs" "$work/probes" 2>/dev/null || cannot_write "$work/jobs"
  # shellcheck disable=SC2086  # a list of names
  (cd "$work/probes" && mkdir $asked_names) 2>/dev/null || cannot_write "$work/probes"
  unpack_jobs

  if [ -n "$job_limit" ]; then
    outer_jobs=-j$job_limit
  elif [ -z "$outer_jobs" ]; then
    outer_jobs=-j$(nproc 2>/dev/null || echo 1)
  fi
  run_child env MAKEFLAGS="$outer_jobs" make -k -s -r -C "$work" >/dev/null 2>"$work/make.err"
  made=$child_status
  report_faults
  if [ "$made" -ne 0 ] || [ -e "$work/stop" ]; then
    cause=$(first_error "$work/make.err")
    fail 3 "the probes were not all asked${cause:+: $cause}" \
      'fix: see whether memory or the disk under TMPDIR is full'
  fi
  # The jobs' notices, without what make says of its jobserver.
  sed '/^make/d' "$work/make.err" >&2
}
