# --- The command line ---

usage() {
  cat <<'END'
usage: kfeat-configure [OPTION]... [VAR=value]...

Asks a kernel's headers what they offer, and writes kfeat_config.h, kfeat.mk, kfeat.cmake and kfeat.sh.

  --with-linux DIR|RELEASE  the kernel (default: the running one)
  --with-linux-obj DIR      its object tree, if it was built with O=
  --with-o2ib STACK         auto (default), yes, kernel, no, or an OFED's folder
  --without-o2ib            the same as --with-o2ib=no
  --o2ib-errata             accept an OFED built for another errata of the same minor release
  --no-symvers              skip the probes that need Module.symvers
  --modules-root DIR        where the target's modules are installed
  --prefix P                goes before every macro's name
  -o, --output DIR          where to write (default: the working directory)
  -j, --jobs N              compilers at once (default: make's limit, or one a processor)
  --timeout SECONDS         the most that one compile may take (default: 300)
  -q, --quiet               print errors only
  -v, --verbose             show the reason for each no
  VAR=value                 for Kbuild: CC, LLVM, ARCH, CROSS_COMPILE, KCFLAGS, ...

If kfeat is installed, and is recent enough, it does the work. KFEAT=no in the environment stops
that, and KFEAT=PROGRAM names it.

Exit status: 0 done, 1 a required probe said no, 2 bad usage, 3 no answer can be had.
END
}

# take_option NAME VALUE
take_option() {
  case $1 in
    --with-linux) with_linux=$2 ;;
    --with-linux-obj) with_linux_obj=$2 ;;
    --with-o2ib) with_o2ib=${2:-auto} ;;
    --modules-root) modules_root=$2 ;;
    -o | --output) output_folder=${2:-.} ;;
    --prefix)
      is_identifier "${2}X" || fail 2 "--prefix: '$2' cannot begin a macro's name"
      macro_prefix=$2
      ;;
    *)
      case $2 in
        '' | 0* | *[!0-9]* | ???????*) fail 2 "$1: '$2' is not a whole number from 1 to 999999" ;;
      esac
      if [ "$1" = --timeout ]; then time_limit=$2; else job_limit=$2; fi
      ;;
  esac
}

take_variable() {
  replace "${1%%=*}" - _
  if [ "${1%%=*}" = "$1" ] || ! is_identifier "$replaced"; then
    fail 2 "'$1' is neither an option nor a VAR=value for Kbuild"
  fi
  case ${1%%=*} in
    M | MO | SUBDIRS | KBUILD_EXTMOD) fail 2 "${1%%=*}= is this script's to set; name the kernel with --with-linux" ;;
  esac
  quote "word:$1"
  given_words="$given_words $quoted"
}

# read_make_words [NAME=VALUE...]: sets $make_variables, and what else words.awk gives.
read_make_words() {
  make_variables='' unrecorded_variables='' objects_word='' make_args='' make_list='' extra_symvers='' user_flags=''
  suspect_settings=
  eval "set -- \"\$@\" $given_words"
  run_awk words "$@" "toolchain=$toolchain_variables" "steering=$dropped_variables" "module_folder=$started_in" \
    "inside_kbuild=$inside_kbuild"
}

# O= and KBUILD_OUTPUT= mean --with-linux-obj. As for Kbuild, a relative path starts at the source.
take_objects_word() {
  read_make_words
  absolute "$with_linux"
  tree=${with_linux:+$path}
  if [ -z "$objects_word$with_linux_obj$inside_kbuild" ] && [ -d "$tree" ] && ! release_of "$tree"; then
    objects_word=${KBUILD_OUTPUT-}
  fi
  [ -n "$objects_word" ] || return 0
  case $objects_word in /*) ;; *) [ -z "$tree" ] || [ ! -d "$tree/$objects_word" ] || objects_word=$tree/$objects_word ;; esac
  [ -z "$with_linux_obj" ] || same_file "$objects_word" "$with_linux_obj" ||
    fail 2 "O= or KBUILD_OUTPUT= names $objects_word, which contradicts --with-linux-obj $with_linux_obj"
  with_linux_obj=$objects_word
}

read_options() {
  with_linux='' with_linux_obj='' with_o2ib=auto without_o2ib='' no_symvers='' modules_root=''
  accept_errata=${KFEAT_O2IB_ERRATA-} macro_prefix=$default_prefix output_folder=.
  job_limit='' time_limit=300 given_words='' inside_kbuild=${sub_make_done+y}${objtree+y}
  valued='--with-linux --with-linux-obj --with-o2ib --modules-root --prefix -o --output -j --jobs --timeout'
  while [ $# -gt 0 ]; do
    case $1 in
      -h | --help) usage && exit ;;
      --version) echo "kfeat-configure, exported by kfeat $exported_by" && exit ;;
      --without-o2ib) without_o2ib=y ;;
      --o2ib-errata) accept_errata=y ;;
      --no-symvers) no_symvers=y ;;
      -q | --quiet) be_quiet=y ;;
      -v | --verbose) be_verbose=y ;;
      -[oj]?*) take_option "${1%"${1#??}"}" "${1#??}" ;;
      -*)
        has "$valued" "${1%%=*}" || fail 2 "there is no option ${1%%=*}" "see '$0 --help'"
        if [ "${1%%=*}" != "$1" ]; then
          take_option "${1%%=*}" "${1#*=}"
        else
          [ $# -gt 1 ] || fail 2 "$1 needs a value"
          take_option "$1" "$2"
          shift
        fi
        ;;
      *) take_variable "$1" ;;
    esac
    shift
  done
  if [ -n "$without_o2ib" ]; then
    has 'auto no' "$with_o2ib" || fail 2 "--without-o2ib contradicts --with-o2ib=$with_o2ib"
    with_o2ib=no
  fi
}
