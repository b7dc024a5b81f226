# --- Writing the outputs ---

# Sets $stack, and what the outputs and the summary say of it.
describe_stack() {
  gate=no
  if [ -e "$work/gate" ]; then read -r gate <"$work/gate"; elif enabled CONFIG_INFINIBAND; then gate=yes; fi
  if [ -n "$ofed" ]; then
    stack=external stack_place=${ofed_version:+$ofed_version }$ofed
    stack_summary="OFED ${ofed_version:+$ofed_version }in $ofed"
  elif [ "$with_o2ib" != no ] && [ "$gate" = yes ]; then
    stack=kernel stack_place=$source_tree stack_summary="the kernel's own"
  else
    stack=none stack_place='' stack_summary=none
  fi
}

# Shows the answers, and ends the run if they are not fit to be written.
check_answers() {
  config=
  if [ -n "$ofed" ] && can_read "$ofed/compat/config.h"; then config=$ofed/compat/config.h; fi
  listing='' unmet='' disputed='' shared=''
  run_awk answers "work=$work" "prefix=$macro_prefix" "verbose=$be_verbose" "config=$config"
  [ -n "$be_quiet" ] || printf '%s\n' "kernel      $kernel_release in $kernel_objects" \
    "RDMA stack  $stack_summary" "compiler    $compiler_banner" ${make_variables:+"build with $make_variables"} \
    '' "$listing" || cannot_write 'to standard output'
  [ -z "$unmet" ] || fail 1 "${unmet}nothing was written"
  [ -z "$disputed" ] || fail 2 "$config disagrees about these macros, and the OFED's headers depend on its own meaning" \
    "${disputed}fix: pass --prefix to give the macros other names, or rename the probe"
  [ -z "$shared" ] || notice "$config also decides $shared; it does not disagree here, and --prefix keeps them apart"
}

# Runs that share an output folder take turns. kfeat holds flock's lock on the folder, and so does
# this script where there is a flock program. Since there may be none, each script also claims the
# folder with a file .kfeat-run-PID.lock, and goes on only if it then finds no other live claim.

# weigh_claim FILE: sets $rival if the claim's script still runs, and otherwise removes its files.
weigh_claim() {
  holder=${1##*-} && holder=${holder%.lock}
  [ "$holder" != $$ ] || return 0
  # A process may have the number of a dead one, but only a script has the folder open as its 9.
  if [ -x "/proc/$holder/fd" ]; then
    # shellcheck disable=SC3013  # dash, bash and busybox all have -ef
    [ "/proc/$holder/fd/9" -ef "${1%/*}" ]
  else
    [ -d "/proc/$holder" ] || kill -0 "$holder" 2>/dev/null
  fi || { walk 'rm -f --' "${1%/*}" ".kfeat-run-$holder.*"; return 0; }
  rival=$holder
  # Of two that wait for each other, the one with the higher number steps back.
  [ "$holder" -gt $$ ] || rm -f -- "$claim"
}

# lock_folder FOLDER: the lock lasts until the script ends. As for kfeat, there is none on a folder
# that cannot be opened.
lock_folder() {
  [ -r "$1" ] && [ -x "$1" ] && exec 9<"$1" || return 0
  claim=$1/.kfeat-run-$$.lock waited=0
  quote "$claim" && own_files=$quoted
  while :; do
    # flock fails without a word only if another process has the lock.
    if said=$(flock -n 9 2>&1) || [ -n "$said" ]; then
      rival=
      true 2>/dev/null >"$claim" || [ ! -w "$1" ] || cannot_write "$claim"
      walk weigh_claim "$1" '.kfeat-run-[1-9]*.lock'
      [ -n "$rival" ] || return 0
    fi
    [ "$waited" -lt "$time_limit" ] ||
      fail 3 "another process has held the lock on $1 for $time_limit s" 'fix: end that process, or raise --timeout'
    [ "$waited" -ne 1 ] || notice "waiting for another process's lock on $1"
    sleep 1 || fail 3 "cannot wait for another process's lock on $1" 'fix: put sleep on PATH'
    waited=$((waited + 1))
  done
}

# stage_output NAME: unless the file has the right text already, puts that text beside the file.
stage_output() {
  output_text=
  run_awk outputs "output=$1" "work=$work" "prefix=$macro_prefix" "release=$kernel_release" "linux_obj=$kernel_objects" \
    "compiler=$compiler_banner" "release_header=$kernel_release_header" "stack=$stack" "stack_place=$stack_place" \
    "ofed=$ofed" "include_flags=$ofed_flags" "compat_header=$compat_header" "symvers=$ofed_symvers" \
    "quoted_namespaces=$quoted_namespaces" "make_args=$make_args" "make_list=$make_list"
  real_path "$output_folder/$1"
  if exists "$path"; then
    [ -f "$path" ] || fail 2 "cannot write $path: it is there, and is not a regular file"
    [ "$(cat -- "$path" 2>/dev/null && echo .)" != "$output_text." ] || return 0
  fi
  new=${path%/*}/.kfeat-run-$$.$1
  quote "$new" && own_files="$own_files $quoted" renames="$renames && mv -f -- $quoted"
  quote "$path" && outdated="$outdated $quoted" renames="$renames $quoted" wrote=$wrote${wrote:+, }$1
  printf %s "$output_text" 2>/dev/null >"$new" || cannot_write "$path"
}

write_outputs() {
  quoted_namespaces='' where=" in $output_folder" renames='' outdated='' wrote=''
  ! file_has "$source_tree/include/linux/module.h" 'MODULE_INFO(import_ns, ns)' || quoted_namespaces=y
  [ "$output_folder" != . ] || where=
  absolute "$output_folder"
  output_folder=$path
  mkdir -p -- "$output_folder" 2>/dev/null || fail 2 "cannot make the output folder $output_folder"
  lock_folder "$output_folder"
  for output in $output_names; do stage_output "$output"; done
  # Only kfeat itself writes a report, so one that is here has an earlier run's answers.
  if is_file "$output_folder/kfeat.json"; then quote "$output_folder/kfeat.json" && outdated="$outdated $quoted"; fi
  # The old files all go first, so that not even SIGKILL leaves one beside a new one.
  trap '' HUP INT TERM
  eval "rm -f -- $outdated $renames" || { own_files="$own_files $outdated" && cannot_write "$output_folder"; }
  [ -z "$be_quiet" ] || return 0
  if [ -n "$wrote" ]; then printf '%s\n' "wrote $wrote$where"; else printf '%s\n' "the outputs$where are up to date"; fi
}
