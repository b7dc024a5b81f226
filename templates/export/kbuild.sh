# --- Asking Kbuild for the compile command ---

# Takes out of the environment what an outer make, Kbuild or DKMS has put there, but for the options
# that keep this script within the outer make's jobs, which go to $outer_jobs.
clean_environment() {
  outer_jobs=
  for flag in ${MAKEFLAGS-}; do
    case $flag in
      --) break ;;
      -j[0-9]* | --jobserver-auth=* | --jobserver-fds=*) outer_jobs="$outer_jobs $flag" ;;
    esac
  done
  pattern='^LC_' dropped=$dropped_variables
  if [ -n "$inside_kbuild" ]; then
    pattern='^(LC|KBUILD)_' dropped="$dropped $kbuild_variables"
  fi
  # shellcheck disable=SC2046,SC2086  # lists of names
  unset $dropped $(awk -v pattern="${pattern}[A-Za-z0-9_]*\$" 'BEGIN { for (name in ENVIRON) if (name ~ pattern) print name }')
  # Kbuild unsets LC_ALL again, and then LANG decides the language of diagnostics.
  export LC_ALL=C LANG=C GCC_COLORS='' CCACHE_DISABLE=1 TMPDIR="$work"
}

# limited COMMAND...: run_child, within the time limit where coreutils' timeout can keep it.
limited() {
  if [ -n "$has_timeout" ]; then run_child timeout -k 2 "$time_limit" "$@"; else run_child "$@"; fi
}

# Adds to the words for Kbuild, for a kernel that is configured for clang.
choose_clang() {
  is_clang='' is_lld=''
  if enabled CONFIG_CC_IS_CLANG; then is_clang=y; fi
  if enabled CONFIG_LD_IS_LLD; then is_lld=y; fi
  eval "set -- $make_variables"
  for word; do
    case $word in
      CC=* | LLVM=*) return ;;
      CONFIG_CC_IS_CLANG=*) is_clang=${word#*=} ;;
      CONFIG_LD_IS_LLD=*) is_lld=${word#*=} ;;
      CONFIG_CLANG_VERSION=*) clang_version=${word#*=} ;;
    esac
  done
  [ "$is_clang" = y ] && [ -z "${LLVM-}" ] || return 0
  suffix=-${clang_version%????}
  installed "clang$suffix" || suffix=
  take_variable "CC=clang$suffix"
  [ "$is_lld" != y ] || take_variable "LLVM=${suffix:-1}"
}

# Sets $make_args: what make needs, besides M= and a goal, to build as the probes are built.
choose_make_words() {
  choose_clang
  set -- "folder=$kernel_objects"
  [ -z "$kernel_source" ] || is_file "$kernel_objects/Makefile" || set -- "folder=$kernel_source" "objects=$kernel_objects"
  read_make_words "$@" "suspects=$suspect_variables"
}

# Each is run without arguments, so that it does nothing, or prints its usage.
try_tree_tools() {
  # Debian's objtool is a script that picks the real one by this variable of Kbuild's.
  source_arch=$kernel_arch
  ! enabled CONFIG_X86 || source_arch=x86
  for tool in "$kernel_objects/scripts/mod/modpost" "$kernel_objects/tools/objtool/objtool"; do
    case $tool in */objtool) enabled CONFIG_OBJTOOL || { enabled CONFIG_STACK_VALIDATION && [ -e "$tool" ]; } || continue ;; esac
    (cd "$work" && SRCARCH=$source_arch "$tool") </dev/null >"$work/tool.err" 2>&1 && continue
    case $(cat "$work/tool.err") in *[Uu]sage*) continue ;; esac
    notice "$tool cannot run on this machine: $(first_error "$work/tool.err")${newline}the answers hold, but no module can be built here"
    return
  done
}

# first_error FILE: prints the line of a tool's output that best says why it failed.
first_error() {
  awk '{ weight = /(error|Error|ERROR):|Exec format error/ ? 3 : /not found|No such file|Permission denied/ ? 2 : /\*\*\*/ }
    weight > most || (!most && NF) { most = weight; best = $0 } END { print best }' "$1" 2>/dev/null
}

# shellcheck disable=SC2016  # the variables are make's
write_kbuild_file() {
  {
    printf '%s\n' "obj-m := $probe_stem.o" 'OBJECT_FILES_NON_STANDARD := y' \
      '$(info kfeat-cwd=$(CURDIR))' '$(info kfeat-source=$(realpath $(srctree)))' \
      '$(info kfeat-cc=$(CC))' '$(info kfeat-readelf=$(READELF))' &&
      # Only NOSTDINC_FLAGS precedes the kernel's include path, and the compat header must follow
      # the kernel's own forced includes. command.awk knows the OFED's flags by the marks around them.
      if [ -n "$ofed" ]; then
        printf '%s\n' "override NOSTDINC_FLAGS += -DKFEAT_OFED $ofed_flags -UKFEAT_OFED" \
          "override KBUILD_CFLAGS += -DKFEAT_OFED ${compat_header:+-include $compat_header} -UKFEAT_OFED"
      fi
  } 2>/dev/null >"$1" || cannot_write "$1"
}

share_headers() {
  same_file "$1/include/linux/module.h" "$2/include/linux/module.h"
}

check_named_trees() {
  [ -z "$kernel_source" ] || share_headers "$kernel_source" "$source_tree" ||
    fail 2 "--with-linux-obj: $kernel_objects was built from $source_tree, not from $kernel_source"
  [ -n "$kernel_as_ofed" ] || return 0
  same_file "$kernel_as_ofed" "$kernel_objects" || share_headers "$kernel_as_ofed" "$source_tree" ||
    fail 2 "--with-o2ib: $kernel_as_ofed is no OFED, but the tree of another kernel than $kernel_release"
  notice "$kernel_as_ofed is the kernel's own tree, so its own RDMA stack is used"
}

# diagnose_kbuild COMMAND: ends the run, with the advice that the facts of Kbuild's failure choose.
diagnose_kbuild() {
  errors=$(cat "$folder/err") cause=$(first_error "$folder/err") make_ending=failed
  cc=$(sed -n '/^kfeat-cc=/{s///p;q;}' "$folder/out") cc_kind='' has_modules=n configured_for='' foreign_arch=''
  [ "$child_status" -ne 124 ] || cause='make timed out' make_ending=late
  installed make || make_ending=missing
  ! enabled CONFIG_MODULES || has_modules=y
  ! enabled CONFIG_CC_IS_GCC || configured_for=gcc
  ! enabled CONFIG_CC_IS_CLANG || configured_for=clang
  if [ -n "$cc" ]; then
    triple=$(cd "$kernel_objects" && sh -c "$cc -dumpmachine" 2>/dev/null </dev/null)
    case $?:$cc in 12[67]:*) cc_kind=missing ;; *clang*) cc_kind=clang ;; *) cc_kind=gcc ;; esac
    translate "$triple" "$arch_by_triple"
    [ "$translated" = "${kernel_arch:-$translated}" ] || foreign_arch=$translated
  fi
  translate "$kernel_arch" "$cross_prefix_by_arch"
  cross_prefix=$translated
  choose_advice
  fail 3 "Kbuild cannot compile an empty file for $kernel_release: ${cause:-status $child_status}$suspect_settings" \
    ${cc:+"compiler: $cc"} ${built_with:+"the kernel was built with: $built_with"} "fix: $advice" "command: $1"
}

# Has Kbuild build an empty object, and reads the command from the .cmd file that it leaves.
ask_kbuild() {
  has_timeout=
  case $(timeout --version 2>/dev/null) in *coreutils*) has_timeout=y ;; esac
  folder=$work/kbuild
  # RHEL 6 and 7 write to .tmp_versions, and do not make it for a single object.
  mkdir -p "$folder/.tmp_versions" 2>/dev/null || cannot_write "$folder"
  write "$folder/$probe_stem.c" ''
  write_kbuild_file "$folder/Kbuild"
  eval "set -- $make_args $unrecorded_variables"
  set -- make "$@"
  # Once it is in the compile command, the user's -Werror cannot be told from the kernel's own.
  kept=
  for flag in $user_flags; do [ "$flag" = -Werror ] || kept="$kept $flag"; done
  limited "$@" "$watched_flag_tests" ${user_flags:+"KCFLAGS=$kept"} "M=$folder" "$probe_stem.o" >"$folder/out" 2>"$folder/err"
  [ "$child_status" -eq 0 ] || diagnose_kbuild "$* M=DIR $probe_stem.o"
  cause=$(sed -n "/^$flag_test_fault/{s/^error: //p;q;}" "$folder/err")
  [ -z "$cause" ] || fail 3 "$cause" 'the probes would lack a flag that the module gets' \
    'fix: try again; if memory ran out, with a lower -j'
  compiler='' compile_folder='' source_tree='' kbuild_readelf=''
  flag_sets=''
  run_awk command "folder=$folder" "stem=$probe_stem" "unwanted=$unwanted_flags" \
    "unwanted_with_werror=$unwanted_flags_with_werror"
  check_named_trees

  eval "set -- $compiler"
  compiler_banner=$(cd "$compile_folder" && "$@" --version 2>/dev/null </dev/null) ||
    fail 3 "the compiler $* does not answer --version as gcc or clang would" 'fix: pass a working compiler as CC=...'
  compiler_banner=${compiler_banner%%"$newline"*}
  for readelf in readelf "$kbuild_readelf" llvm-readelf; do
    if installed "$readelf"; then return; fi
  done
  fail 3 'readelf is not installed' 'fix: install binutils'
}
