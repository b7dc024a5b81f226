# --- One compile ---
# A job's probes have the same flags and includes. What they can share lies in the folder $batch.

# run_compiler FLAGS WORD...: FLAGS is quoted text. Sets $status, and leaves the messages in $log.
run_compiler() {
  compiles=$((compiles + 1))
  log=$folder/$compiles.log
  command_text="$compiler $1"
  shift
  eval "set -- $command_text \"\$@\""
  limited "$@" 2>"$log" >/dev/null
  status=$child_status
}

# Learns, for the job's flags, which compiler this is and where it looks for headers.
inspect_compiler() {
  write "$batch/version.c" 'kfeat_is __clang_major__ __clang_minor__ __GNUC__ __GNUC_MINOR__ kfeat_end\n'
  run_compiler "$unforced_flags $unforced_cflags" -E -P -v -o "$batch/version.i" "$batch/version.c"
  # distcc would send a named source to another machine, whose programs and paths differ.
  [ "$status" -ne 0 ] || run_compiler "$unforced_flags $unforced_cflags" '-###' -c -o "$batch/version.o" -x c -
  [ "$status" -eq 0 ] ||
    fail 3 "the compiler does not answer as gcc or clang would (status $status): $(first_error "$log")" \
      "fix: pass a working compiler as CC=...${cflags:+, or correct the cflags $cflags}"
  family='' compiler_version='' include_folders='' hidden_werror='' own_flags='' pragmas=''
  run_awk compiler "version=$batch/version.i" "search=$batch/1.log" "commands=$log" "cwd=$compile_folder"
  choose_policy
  if [ -n "$werror" ]; then
    flags=$werror_flags unforced_flags=$unforced_werror_flags
  fi
  # Collecting garbage takes gcc a tenth of a parse, and saves little in a file of declarations.
  [ "$family" = clang ] || own_flags="$own_flags --param=ggc-min-heapsize=524288"
  flags="$flags $cflags $own_flags" unforced_flags="$unforced_flags $unforced_cflags $own_flags"
}

# includes_text FIRST DEFINES LATER: sets $head to the start of a file, up to the snippet.
includes_text() {
  head=$head_start
  for included in $1; do head="$head#include <$included>\\n"; done
  head=$head$head_middle$2$head_resumed
  for included in $3; do head="$head#include <$included>\\n"; done
  head=$head$head_end
}

# try_compile FLAGS STAGE TEXT [FLAG...]: STAGE is -c or -E. Sets $object and, through
# diagnostics.awk, $error to the first error, or $fault if the run says nothing about the source.
try_compile() {
  try_flags=$1 stage=$2 source=$folder/kfeat-$compiles.c object=$folder/kfeat-$compiles.o
  write "$source" "$3"
  shift 3
  compile_source "$@"
  # A header may be away for a moment, during a package upgrade or on a network mount.
  [ -z "$header_failed" ] || compile_source "$@"
  # Some trees run the compiler through a script that fails on any warning. $way_past turns off that
  # one warning or, if all that decides has been heard, all of them, to get the output.
  while [ -n "$way_past" ] && ! has "$*" "$way_past"; do
    if [ "$way_past" != -w ]; then
      set -- "$@" "$way_past"
      compile_source "$@"
      continue
    fi
    heard=$assignments mode=plain
    compile_source "$@" -w
    [ -n "$fault$error" ] || { eval "$heard" && fault=; }
    past_includes=y in_includes='' way_past=''
  done
}

compile_source() {
  run_compiler "$try_flags" "$@" "$stage" -o "$object" "$source"
  whole=y fault='' error='' in_header='' past_includes='' opened='' undeclared='' parameters='' variadic=''
  in_includes='' header_failed='' way_past=''
  if [ "$status" -eq 0 ]; then [ -s "$object" ] || whole=''; else ends_in_newline "$log" || whole=''; fi
  run_awk diagnostics "log=$log" "status=$status" "whole=$whole" "mode=$mode" "werror=$werror" \
    "hidden_werror=${lenient:+$hidden_werror}" "has_assembly=$has_assembly" "tags=$deciding_tags" \
    "phrases=$deciding_phrases" "include_folders=$include_folders" "own_folder=$work/packs/" \
    "cwd=$compile_folder" "references=$references" "dependencies=$folder/dependencies"
}

refuse_fault() {
  [ -z "$fault" ] || fail 3 "${name:+$name cannot be asked: }the compiler $fault" \
    'fix: see whether memory or the disk under TMPDIR is full, or pass another compiler as CC=...' \
    "command: cd $compile_folder && $compiler $flags -c FILE"
}

# preprocess TEXT [FLAG...]: runs the preprocessor on the includes and the text.
preprocess() {
  mode=plain
  text=$batch_head$1
  shift
  try_compile "$flags" -E "$text" "$@"
  refuse_fault
}

# Sets $lasting_pragma, $optimizes and $may_silence from the preprocessed includes. It fails if
# they cannot be preprocessed.
scan_includes() {
  lasting_pragma='' optimizes='' may_silence=''
  if [ ! -e "$batch/scanned" ]; then
    preprocess 'kfeat_end\n'
    [ -z "$error" ] || return 1
    mv "$object" "$batch/includes.i" || cannot_write "$batch/includes.i"
    run_awk pragmas "text=$batch/includes.i"
    remember scanned "$assignments"
  fi
  recall scanned
}

# remember NAME ASSIGNMENTS: keeps them for the job's later probes, each of which has its own shell.
remember() {
  { printf '%s\n' "$2" >"$batch/new" && mv "$batch/new" "$batch/$1"; } 2>/dev/null || cannot_write "$batch/$1"
}

recall() {
  # shellcheck disable=SC1090  # written by remember
  . "$batch/$1"
}

# Whether the includes are precompiled, which is tried once, if enough probes will gain by it.
# Such a header carries neither a plugin's state, nor a pragma that is still in force, nor for clang
# the stack of push_macro.
has_precompiled_header() {
  if [ ! -e "$batch/tried" ]; then
    write "$batch/tried" ''
    [ "$compiled_probes" -ge 3 ] && [ "$family" = gcc ] || return 1
    case $flags in *-fplugin=*) return 1 ;; esac
    scan_includes && [ -z "$lasting_pragma" ] || return 1
    mode=plain
    try_compile "$flags" -c "$batch_head" -x c-header
    [ -n "$fault$error" ] || mv "$object" "$batch/includes.h.gch" || cannot_write "$batch/includes.h.gch"
  fi
  [ -e "$batch/includes.h.gch" ]
}

# compile_alone HEAD MODE BODY [FLAG...]: MODE is "marked", or "counting" with count_parameters.
compile_alone() {
  mode=$2 text=$1$snippet_marker$pragmas$3
  shift 3
  try_compile "$flags" -c "$text" "$@"
  refuse_fault
}

# compile_after_includes MODE BODY
compile_after_includes() {
  if has_precompiled_header; then
    mode=$1
    # There is no includes.h, so gcc cannot quietly read that in place of a header that it rejects.
    try_compile "$unforced_flags" -c "$snippet_marker$pragmas$2" -include "$batch/includes.h"
    if [ -z "$fault" ] && [ -n "$past_includes" ]; then return; fi
    # Under distcc the preprocessor runs on its own, and so does not find it.
    case $error in *"$batch/includes.h"*) rm -f "$batch/includes.h.gch" ;; esac
  fi
  compile_alone "$batch_head" "$1" "$2"
}

# read_object WHAT READELF_OPTION...: has object.awk read the last object.
read_object() {
  wanted=$1
  shift
  if ! "$readelf" -W "$@" "$object" >"$object.txt" 2>"$object.err" || [ -s "$object.err" ]; then
    fail 3 "cannot read the compiler's output: $(first_error "$object.err")" \
      'fix: see whether the disk under TMPDIR is full, or CC or KCFLAGS changes what it writes'
  fi
  run_awk object "listing=$object.txt" "wanted=$wanted" "member=$member" "supplied=$supplied_symbols"
}

# Sets $value and $literal.
read_value() {
  read_object value -h -x "$value_section"
}

# count_parameters NAME: sets $parameters and $variadic, or $error if it is not a function. The
# function is called through a pointer with each number of arguments, one call a line, and the
# compiler says which calls have too few and which too many, whatever their types. Two calls of a
# known function come last, to show that it does say so.
count_parameters() {
  replace "$parameters_body" kfeat_subject "$1"
  text='#line 1 "kfeat-count.c"\nvoid kfeat_count(void (*known)(int)) { ' zeros='' count=0
  while [ "$count" -le 128 ]; do
    text="$text$type_variable($zeros);\\n" zeros=$zeros${zeros:+,}0 count=$((count + 1))
  done
  compile counting "$replaced$text"'known();\nknown(0, 0); }\n'
}
