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

# stage_output NAME TEXT: unless the file has this text already, puts it beside the file.
stage_output() {
  real_path "$output_folder/$1"
  if exists "$path"; then
    [ -f "$path" ] || fail 2 "cannot write $path: it is there, and is not a regular file"
    [ "$(cat -- "$path" 2>/dev/null && echo .)" != "$2." ] || return 0
  fi
  new=${path%/*}/.$1.kfeat-$$
  staged=$staged$new$newline
  printf %s "$2" 2>/dev/null >"$new" || cannot_write "$path"
  quote "$new" "$path"
  renames="$renames && mv -f -- $quoted" wrote=$wrote${wrote:+, }$1
}

write_outputs() {
  quoted_namespaces='' header_text='' make_text=''
  if can_read "$source_tree/include/linux/module.h"; then
    case $(cat "$source_tree/include/linux/module.h") in *'MODULE_INFO(import_ns, ns)'*) quoted_namespaces=y ;; esac
  fi
  run_awk outputs "work=$work" "prefix=$macro_prefix" "release=$kernel_release" "linux_obj=$kernel_objects" \
    "compiler=$compiler_banner" "release_header=$kernel_release_header" "stack=$stack" "stack_place=$stack_place" \
    "ofed=$ofed" "include_flags=$ofed_flags" "compat_header=$compat_header" "symvers=$ofed_symvers" \
    "quoted_namespaces=$quoted_namespaces" "make_args=$make_args"
  where=" in $output_folder"
  [ "$output_folder" != . ] || where=
  absolute "$output_folder"
  output_folder=$path renames=: wrote=''
  mkdir -p -- "$output_folder" 2>/dev/null || fail 2 "cannot make the output folder $output_folder"
  stage_output kfeat_config.h "$header_text"
  stage_output kfeat.mk "$make_text"
  # No signal may come between the two.
  trap '' HUP INT TERM
  eval "$renames" || cannot_write "$output_folder"
  [ -z "$be_quiet" ] || return 0
  if [ -n "$wrote" ]; then printf '%s\n' "wrote $wrote$where"; else printf '%s\n' "the outputs$where are up to date"; fi
}
