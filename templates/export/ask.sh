# --- Answering one probe ---
# Each probe runs in a shell of its own, which ends once it has an answer or a fault.

# answer ANSWER [REASON [DIAGNOSTIC]]
answer() {
  if [ -n "$negated" ] && [ "$1" != skipped ]; then
    namespaces=
    if [ "$1" = yes ]; then set -- no 'what it asks holds, and it has not = true'; else set -- yes; fi
  fi
  printf '%s\n' "$1" "$literal" "$value" "$namespaces" "${2-}" "${3-}" end 2>/dev/null >"$folder/answer" ||
    cannot_write "$folder/answer"
  exit 0
}

# cannot_ask LINE...: a fault of this probe's includes, after which the other probes are still asked.
cannot_ask() {
  write "$folder/broken" ''
  fail 3 "$@"
}

# answer_of [!]NAME: sets $state to that probe's answer, and $holds to the condition's. A probe that
# has none was broken, and so this one is passed over.
answer_of() {
  [ -s "$work/probes/${1#!}/answer" ] || exit 0
  { read -r state && read -r state_literal; } <"$work/probes/${1#!}/answer" || exit 3
  case $1:$state in !*:yes) holds=no ;; !*:no) holds=yes ;; *) holds=$state ;; esac
}

is_rdma_header() {
  case $1 in rdma/* | uapi/rdma/*) return 0 ;; esac
  return 1
}

is_on_path() {
  for searched in $include_folders; do
    ! is_file "$searched/$1" || return 0
  done
  return 1
}

# Whether an OFED is in use and lacks this header, which is then absent even if the kernel has it.
is_hidden() {
  [ -n "$ofed" ] && is_rdma_header "$1" || return 1
  for flag in $ofed_flags; do
    case $flag in -I*) ! is_file "${flag#-I}/$1" || return 1 ;; esac
  done
}

# has_header NAME: if it has not, $absence says why.
has_header() {
  if is_on_path "$1"; then
    absence="only the kernel has <$1>; the OFED in use does not"
    ! is_hidden "$1"
    return
  fi
  absence="there is no <$1>"
  # Only netfilter has headers whose names differ in nothing but case.
  case $1 in *netfilter*) return 1 ;; *[A-Z]*) ;; *) return 1 ;; esac
  lower=$(printf '%s\n' "$1" | awk '{ print tolower($0) }')
  ! is_on_path "$lower" || fail 2 "$name: $absence; did you mean <$lower>?"
  return 1
}

# Answers a probe that cannot be asked, or one of whose own includes is absent.
answer_from_includes() {
  if [ -n "$no_symvers" ] && { [ "$method" = exported ] || [ -n "$link" ]; }; then
    answer skipped 'it needs Module.symvers, and --no-symvers was given'
  fi
  if [ "$with_o2ib" = no ] && [ -n "$rdma_header" ]; then
    answer skipped "it names <$rdma_header>, and --with-o2ib=no was given"
  fi
  for header in $first_includes $later_includes; do
    ! has_header "$header" || continue
    [ "$header" != linux/module.h ] ||
      fail 3 "$kernel_objects has no <linux/module.h>" 'fix: install the other half of its headers'
    has "$file_includes" "$header" || answer no "$absence"
    cannot_ask "$name cannot be asked: $absence, which its file includes for every probe" \
      "fix: if the header may be absent, name it in the probe's own 'includes'"
  done
}

# control FIRST DEFINES LATER: whether these includes compile without a snippet; if not, sets
# $control_error. Each list is compiled once in a job.
control() {
  includes_text "$1" "$2" "$3"
  controls=0 control_head='' control_error=''
  while [ -e "$batch/control-$controls" ] && [ "$control_head" != "$head" ]; do
    recall "control-$controls"
    controls=$((controls + 1))
  done
  if [ "$control_head" != "$head" ]; then
    if [ "$head" = "$batch_head" ]; then compile_after_includes marked "$control_body"; else compile_alone "$head" marked "$control_body"; fi
    control_error=$error
    quote "$head" && control_head=$quoted && quote "$error"
    remember "control-$controls" "control_head=$control_head control_error=$quoted"
  fi
  [ -z "$control_error" ]
}

# An error in the includes is no answer about the snippet. If they compile now, it was a passing fault.
refuse_error_in_includes() {
  [ -n "$in_includes" ] || return 0
  set -- "$error"
  ! control "$first_includes" "$defines" "$later_includes" ||
    fail 3 "headers that compile now failed a moment ago: $1" 'fix: try again; a package upgrade or a network mount can cause this'
}

# compile MODE BODY: after the job's includes.
compile() {
  compile_after_includes "$@"
  refuse_error_in_includes
}

# prove_includes [HEADER...]: returns if the job's includes, and then these, compile. No "no" is
# believed before that. Headers may need the macros before them, so they pass either way.
prove_includes() {
  more=$*
  ! control "$first_includes" "$defines" "$later_includes${more:+ $more}" || return 0
  [ -z "$defines" ] || ! control "$first_includes $later_includes $more" '' '' || return 0
  cause=$control_error
  # What every probe includes must compile, whatever the pack says.
  if [ -n "$header_errors_are_no" ] && control linux/module.h '' ''; then
    answer no 'its headers do not compile' "$cause"
  fi
  cannot_ask "$name cannot be asked: its headers do not compile: $control_error" \
    "headers: $first_includes${later_includes:+ $later_includes}${more:+ $more}" \
    "fix: repair or reinstall the headers; if one needs another before it, add that to 'includes'"
}

# refuse_silenced_call REASON BODY [FLAG...]: gcc reports an undeclared function once. If a header
# has used that up in silence, the body is compiled again with a fresh name for the function.
refuse_silenced_call() {
  [ "$family" = gcc ] && [ -z "$werror" ] || return 0
  scan_includes || fail 3 "$name cannot be asked: its headers compile, but cannot be preprocessed: $error"
  [ -n "$may_silence" ] || return 0
  if [ ! -e "$batch/silenced" ]; then
    sed '/^[[:space:]]*#/d; /^kfeat_end$/d' "$batch/includes.i" >"$batch/plain.i" || cannot_write "$batch/plain.i"
    mode=plain
    try_compile "$unforced_flags" -c "#include \"$batch/plain.i\"\\n" -undef
    refuse_fault
    remember silenced "silenced='$undeclared'"
  fi
  silenced='' renames=''
  recall silenced
  for callee in $silenced; do
    count_parameters "$callee"
    [ -z "$error" ] || renames="$renames#ifndef $callee\\n#define $callee kfeat_undeclared_$callee\\n#endif\\n"
  done
  [ -n "$renames" ] || return 0
  refusal=$1 text=$renames$2
  shift 2
  compile_alone "$batch_head" marked "$text" "$@"
  [ -z "$error" ] || answer no "$refusal" "$error"
}

# __typeof__ refuses a bit-field, so its declared type is read from the debugging information.
bit_field_has_type() {
  compile marked "$bit_field_body"
  [ -z "$error" ] || return 1
  compile_alone "$batch_head" marked "$bit_field_body" -g -gdwarf-2
  [ -z "$error" ] || fail 3 "the compiler fails when it is asked for debugging information: $error" \
    'fix: use a compiler and binutils that suit each other'
  member_type=
  read_object member_type --debug-dump=info
  [ -n "$member_type" ] || return 1
  replace "$same_type_body" kfeat_subject "$member_type"
  compile marked "$replaced"
  [ -z "$error" ]
}

ask_check() {
  compile marked "$body"
  if [ -z "$error" ]; then
    checked_object=$object
    [ -z "$may_call" ] || refuse_silenced_call "$if_not" "$body"
    object=$checked_object
    [ -z "$gives_number" ] || read_value
    answer yes
  fi
  diagnostic=$error
  prove_includes
  case $diagnostic in *bit-field*) if [ -n "$bit_field_body" ] && bit_field_has_type; then answer yes; fi ;; esac
  answer no "$if_not" "$diagnostic"
}

# Sets $macro_parameters and $macro_variadic, if the subject is a function-like macro.
look_up_macro() {
  if [ ! -e "$batch/macros" ]; then
    scan_includes || fail 3 "$name cannot be asked: its headers compile, but cannot be preprocessed: $error"
    [ -z "$optimizes" ] || cannot_ask \
      "$name cannot be asked by this script: its headers have #pragma GCC optimize, which changes their macros in a compile only" \
      'fix: install kfeat, or ask it as a code probe'
    # -dM lists macros in no order, so only many of them show that the whole list is there.
    text='' count=0
    while [ "$count" -lt 64 ]; do
      text="$text#define kfeat_listed_$count\\n#ifdef kfeat_listed_$count\\n#endif\\n" count=$((count + 1))
    done
    preprocess "$text" -dM
    [ -z "$error" ] || fail 3 "$name cannot be asked: its headers compile, but cannot be preprocessed: $error"
    ends_in_newline "$object" || fail 3 "the compiler's list of macros is cut short"
    run_awk macros "listing=$object" "names=$functions"
    rm -f "$object"
    remember macros "$assignments"
  fi
  macros='' macro_parameters='' macro_variadic=''
  recall macros
  for macro in $macros; do
    case $macro in "$subject":*) macro=${macro#*:} && macro_parameters=${macro%:*} macro_variadic=${macro#*:} ;; esac
  done
}

# accepts PARAMETERS VARIADIC ARGUMENTS
accepts() {
  [ "$3" -eq "$1" ] || { [ -n "$2" ] && [ "$3" -gt "$1" ]; }
}

# The macro itself takes that many arguments. So must the calls that it hands them to.
ask_macro_arguments() {
  refusal="with $args arguments, the macro $subject()"
  preprocess "$body"
  [ -z "$error" ] || answer no "$refusal does not expand" "$error"
  calls=
  run_awk calls "text=$object" "arguments=$args" "parameters=$macro_parameters" "keywords=$c_keywords" \
    "marker=$expansion_marker" "placeholder=$placeholder"
  rm -f "$object"
  for call in $calls; do
    callee=${call%:*} passes=${call#*:}
    [ "$passes" != gap ] || answer no "$refusal leaves an argument of $callee() empty"
    count_parameters "$callee"
    if [ -z "$error" ]; then
      accepts "$parameters" "$variadic" "$passes" ||
        answer no "$refusal passes on $passes, but $callee() takes ${variadic:+at least }$parameters"
    elif [ -n "$macro_variadic" ]; then
      # A variadic macro that picks a function by counting its arguments has run out of functions.
      case $callee in *"$placeholder"*) answer no "$refusal calls nothing that is declared" ;; esac
      replace "$declared_body" kfeat_subject "$callee"
      compile marked "$replaced"
      [ -z "$error" ] || answer no "$refusal calls nothing that is declared"
    fi
  done
}

ask_function() {
  if [ -z "$args$gives_number" ]; then
    compile marked "$body"
    [ -n "$error" ] || answer yes
    diagnostic=$error
  fi
  prove_includes
  look_up_macro
  if [ -n "$macro_parameters" ]; then
    parameters=$macro_parameters variadic=$macro_variadic
  else
    [ -n "$args$gives_number" ] || answer no "$if_not" "$diagnostic"
    count_parameters "$subject"
    [ -z "$error" ] || answer no "$if_not" "$error"
  fi
  if [ -n "$args" ]; then
    accepts "$parameters" "$variadic" "$args" ||
      answer no "$subject() takes ${variadic:+at least }$parameters arguments"
    [ -z "$macro_parameters" ] || ask_macro_arguments
  fi
  [ -z "$gives_number" ] || value=$parameters literal=$parameters
  answer yes
}

# symvers_state FILE: sets $file_state, which is empty for a file that is whole.
symvers_state() {
  file_state=
  if ! can_read "$1"; then file_state=missing; elif ! ends_in_newline "$1"; then file_state='empty or cut short'; fi
}

# are_exported SYMBOLS: sets $namespaces; if a module may not link to all of them, sets $obstacle.
are_exported() {
  obstacle='' ofed_state='' order='' extra='' unusable_extra=''
  [ -n "$1" ] || return 0
  for file in $extra_symvers; do
    # Modpost runs in the object tree.
    case $file in /*) ;; *) file=$kernel_objects/$file ;; esac
    [ -z "$ofed" ] || ! same_file "$file" "$ofed/Module.symvers" || continue
    extra="$extra $file"
    symvers_state "$file"
    [ -z "$file_state" ] || { [ -f "$file" ] && [ ! -s "$file" ]; } || unusable_extra="$unusable_extra $file"
  done
  if [ -n "$ofed" ]; then
    symvers_state "$ofed/Module.symvers"
    ofed_state=$file_state
    if can_read "$ofed/modules.order"; then order=$ofed/modules.order; fi
  fi
  symvers_state "$kernel_objects/Module.symvers"
  run_awk exports "symbols=$1" "not_gpl=$not_gpl" "many_modules=$many_modules" "order=$order" \
    "kernel=$kernel_objects/Module.symvers" "kernel_state=$file_state" \
    "ofed=${ofed:+$ofed/Module.symvers}" "ofed_state=$ofed_state" "landmarks=$landmarks" "extra=$extra" \
    "unusable_extra=$unusable_extra" "has_zlib=$(enabled CONFIG_ZLIB_INFLATE && ! enabled CONFIG_TRIM_UNUSED_KSYMS && echo y)"
  [ -z "$obstacle" ]
}

ask_program() {
  set --
  if [ -n "$local_folder" ]; then
    # -H lists the headers that the text itself opens, even if the compile fails.
    set -- -iquote "$work/packs/$local_folder"
    compile_alone "$batch_head" marked "$body" "$@" -H -MD -MF "$folder/dependencies"
    refuse_error_in_includes
  else
    compile marked "$body"
  fi
  diagnostic=$error checked_object=$object own_includes=''
  for header in $opened; do
    ! has "$first_includes $later_includes" "$header" || continue
    if is_hidden "$header"; then has_header "$header" || answer no "$absence"; fi
    [ -z "$in_header" ] || own_includes="$own_includes $header"
  done
  references=
  if [ -n "$diagnostic" ]; then
    has_assembly=
    # shellcheck disable=SC2086  # a list of names
    prove_includes $own_includes
    answer no 'it does not compile' "$diagnostic"
  fi
  refuse_silenced_call 'it does not compile' "$body" "$@"
  [ -n "$link" ] || answer yes
  object=$checked_object undefined=
  read_object undefined -s
  are_exported "$undefined" || answer no "$obstacle"
  answer yes
}

ask_header() {
  if [ -n "$proves_includes" ]; then prove_includes; fi
  has_header "$subject" || answer no "$absence"
  answer yes
}

ask_exported() {
  are_exported "$subject" || answer no "$obstacle"
  answer yes
}

ask_kconfig() {
  ! enabled "$subject" || answer yes
  # A few options do have small letters, such as CONFIG_MT76x0U.
  case $subject in
    *[a-z]*)
      meant=$(printf '%s\n' "$enabled_options $other_options" | awk -v typed="$subject" '{
        for (i = 1; i <= NF; i++) if ($i != typed && tolower($i) == tolower(typed)) print $i }')
      [ -z "$meant" ] || fail 2 "$name: there is no option $subject; did you mean $meant?"
      ;;
  esac
  answer no "$subject is neither y nor m"
}

# For "all" the decisive answer is no, and for "any" it is yes.
ask_combination() {
  said_yes='' said_no='' said_skipped=''
  for operand in $operands; do
    answer_of "$operand"
    case $holds in
      yes) said_yes=y ;;
      no) said_no="$said_no${said_no:+, }${operand#!} is $state" ;;
      *) said_skipped="$said_skipped${said_skipped:+, }${operand#!} is $state" ;;
    esac
  done
  case $decisive in yes) [ -z "$said_yes" ] || answer yes ;; *) [ -z "$said_no" ] || answer no "$said_no" ;; esac
  [ -z "$said_skipped" ] || answer skipped "$said_skipped"
  [ -z "$said_no" ] || answer no "$said_no"
  answer yes
}

# Whether the chosen stack can be built against. If not, $cause says why.
stack_works() {
  for header in $core_rdma_headers; do
    has_header "$header" || { cause=$absence && return 1; }
  done
  if [ -z "$no_symvers" ]; then
    are_exported rdma_destroy_id || { cause=$obstacle && return 1; }
    namespaces=
  elif [ -z "$ofed" ]; then
    for option in CONFIG_INFINIBAND CONFIG_INFINIBAND_ADDR_TRANS; do
      enabled "$option" || { cause="$option is not set" && return 1; }
    done
  fi
  compile marked "$body"
  [ -n "$error" ] || return 0
  diagnostic=$error
  prove_includes
  cause="its headers lack rdma_destroy_id() or the basic types: $diagnostic"
  return 1
}

ask_gate() {
  # The gate that no pack has is tried only for an OFED, or for a stack that the user demanded.
  if [ -n "$unasked" ] && [ -z "$ofed" ] && has 'auto no' "$with_o2ib"; then answer skipped; fi
  [ "$with_o2ib" != no ] || answer no '--with-o2ib=no was given'
  header_errors_are_no=
  if stack_works; then
    write "$work/gate" yes
    answer yes
  fi
  write "$work/gate" no
  [ -z "$ofed" ] || fail 3 "the OFED in $ofed cannot be built against: $cause" \
    'fix: rebuild or reinstall it, or pass --with-o2ib=kernel'
  tried="$kernel_objects (the kernel's own): $cause"
  [ "$with_o2ib" = auto ] || fail 1 "--with-o2ib asks for an RDMA stack, and none works for $kernel_release" \
    "${passed_over:+$passed_over$newline}$tried"
  notice "no RDMA stack works, so $name is no and what requires it is skipped$newline$tried"
  answer no "$cause"
}

# Shows that this command can say both yes and no, before any probe is believed.
ask_canaries() {
  name=
  compile marked "$body"
  [ -n "$error" ] || read_value
  [ "$value" = "$subject" ] || fail 3 "the compiler rejects correct code, so every probe would say no: $error" \
    'fix: repair the header named there, or take out the flag or wrapper that causes this'
  compile marked "$failing_body"
  if [ -z "$error" ] || [ -n "$in_header" ]; then
    fail 3 'the compiler does not report wrong code, so probes would say yes falsely' \
      "fix: take -w, or whatever hides its diagnostics, out of the compiler's wrapper"
  fi
  answer yes
}

# Puts the answers that the probe sees into its C: as macros, or in place of their names.
take_seen_answers() {
  seen_macros=
  for seen in $sees; do
    answer_of "$seen"
    [ "$state" != skipped ] || answer skipped "it sees $seen, which is skipped"
    if [ "$state" != yes ]; then
      state_literal=$seen
    elif has "$sees_as_macros" "$seen"; then
      seen_macros="$seen_macros#undef $seen\\n#define $seen $state_literal\\n"
    fi
    replace "$body" "@kfeat_sees_$seen@" "$state_literal" && body=$replaced
    replace "$same_type_body" "@kfeat_sees_$seen@" "$state_literal" && same_type_body=$replaced
  done
  body=$seen_macros$body
}

# ask NAME METHOD KEY=VALUE...
ask() {
  trap 'stop_child; exit 3' HUP TERM
  name=$1 method=$2 folder=$work/probes/$1 fault_file=$work/probes/$1/fault compiles=0
  shift 2
  requires='' sees='' sees_as_macros='' negated='' header_errors_are_no='' rdma_header='' subject='' member=''
  args='' gives_number='' may_call='' body='' bit_field_body='' same_type_body='' if_not='' link='' not_gpl=''
  local_folder='' references='' has_assembly='' operands='' decisive='' unasked='' proves_includes=''
  literal=1 value='' namespaces=''
  for word; do eval "${word%%=*}=\${word#*=}"; done
  for requirement in $requires; do
    answer_of "$requirement"
    [ "$holds" = yes ] || answer skipped "it requires $requirement, and ${requirement#!} is $state"
  done
  take_seen_answers
  has 'combination gate canaries' "$method" || answer_from_includes
  "ask_$method"
}
