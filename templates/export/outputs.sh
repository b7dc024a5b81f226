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

# list_headers PATH: adds the file, or all files below the folder, to $work/headers.
list_headers() {
  if [ -d "$1" ]; then
    walk list_headers "$1" '*'
  elif can_read "$1"; then
    printf '%s\n' "$1" 2>/dev/null >>"$work/headers" || cannot_write "$work/headers"
  fi
}

# Shows the answers, and ends the run if they are not fit to be written.
check_answers() {
  config=
  if [ -n "$ofed" ] && can_read "$ofed/compat/config.h"; then config=$ofed/compat/config.h; fi
  listing='' unmet='' disputed='' shared='' undone=''
  set -- answers "work=$work" "prefix=$macro_prefix" "verbose=$be_verbose" "config=$config"
  run_awk "$@"
  if [ -n "$disputed" ]; then
    write "$work/headers" ''
    for flag in $ofed_flags; do case $flag in -I*/include/uapi) ;; -I*) list_headers "${flag#-I}" ;; esac; done
    run_awk "$@" "headers=$work/headers"
  fi
  [ -n "$be_quiet" ] || printf '%s\n' "kernel      $kernel_release in $kernel_objects" \
    "RDMA stack  $stack_summary" "compiler    $compiler_banner" ${make_variables:+"build with $make_variables"} \
    '' "$listing" || cannot_write 'to standard output'
  [ -z "$unmet" ] || fail 1 "${unmet}nothing was written"
  [ -z "$disputed" ] || fail 2 "$config disagrees about these macros, and the OFED's headers depend on its own meaning" \
    "${disputed}fix: pass --prefix to give the macros other names, or rename the probe"
  [ -z "$shared" ] || notice "$config also decides $shared; that changes nothing here, and --prefix keeps them apart"
}

# stage_output NAME: unless the file has the right text already, puts that text beside the file.
stage_output() {
  output_text=
  run_awk outputs "output=$1" "work=$work" "prefix=$macro_prefix" "release=$kernel_release" "linux_obj=$kernel_objects" \
    "compiler=$compiler_banner" "release_header=$kernel_release_header" "stack=$stack" "stack_place=$stack_place" \
    "ofed=$ofed" "include_flags=$ofed_flags" "compat_header=$compat_header" "symvers=$ofed_symvers" \
    "quoted_namespaces=$quoted_namespaces" "make_args=$make_args" "make_list=$make_list" "undone=$undone"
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
