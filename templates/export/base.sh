# --- Errors, text, files and child processes ---
# POSIX sh has no local variables. A function gives its result in a variable that its comment names,
# since a failure inside $(...) would not end the script.

set -fu
unset CDPATH
LC_ALL=C
export LC_ALL
newline='
'
IFS=" $newline"
work='' own_files='' child='' read_advice='make that file readable to this user'
be_quiet='' be_verbose='' started_in=$PWD

# complain LABEL MESSAGE
complain() {
  printf '%s\n' "$2" | sed "1s/^/kfeat-configure: $1: /; 2,\$s/^/  /" >&2
}

notice() {
  [ -n "$be_quiet" ] || complain notice "$1"
}

# fail STATUS LINE...: ends the run.
fail() {
  fail_status=$1
  shift
  complain error "$(printf '%s\n' "$@")"
  exit "$fail_status"
}

cannot_write() {
  fail 3 "cannot write $1" 'fix: free some space, or point TMPDIR or -o elsewhere'
}

cannot_read() {
  fail 3 "cannot read $1" "fix: $read_advice"
}

# has LIST WORD
has() {
  case " $1 " in *" $2 "*) return 0 ;; esac
  return 1
}

# matches TEXT PATTERN
matches() {
  # shellcheck disable=SC2254  # it is meant as a pattern
  case $1 in $2) return 0 ;; esac
  return 1
}

# translate TEXT TABLE: sets $translated from the first of the words PATTERN=VALUE that matches.
translate() {
  for translated in $2 '*='; do ! matches "$1" "${translated%%=*}" || break; done
  translated=${translated#*=}
}

# replace TEXT FROM TO: sets $replaced.
replace() {
  replaced='' unreplaced=$1
  while :; do
    case $unreplaced in
      *"$2"*) replaced=$replaced${unreplaced%%"$2"*}$3 unreplaced=${unreplaced#*"$2"} ;;
      *) replaced=$replaced$unreplaced && return ;;
    esac
  done
}

# quote WORD...: sets $quoted to text that eval turns into these words again.
quote() {
  quoted=
  for quoted_word; do
    replace "$quoted_word" "'" "'\\''"
    quoted="$quoted${quoted:+ }'$replaced'"
  done
}

# exists PATH: false only if it is surely absent. A folder that cannot be entered is a fault.
exists() {
  [ ! -e "$1" ] || return 0
  above=$1
  until [ -e "$above" ] || [ -h "$above" ]; do
    case $above in
      ?*/*) above=${above%/*} ;;
      /?*) above=/ ;;
      *) return 1 ;;
    esac
  done
  if [ -e "$above" ]; then
    [ ! -d "$above" ] || [ -x "$above" ] || cannot_read "$1: Permission denied"
    return 1
  fi
  # Only the system's own error tells a link that leads nowhere from one that cannot be followed.
  case $(ls -dL -- "$above" 2>&1) in
    *'No such file or directory' | *'Not a directory') return 1 ;;
  esac
  cannot_read "$1: the link $above cannot be followed"
}

is_file() {
  exists "$1" && [ -f "$1" ]
}

is_folder() {
  exists "$1" && [ -d "$1" ]
}

# As is_file, for a file that is about to be read.
can_read() {
  is_file "$1" || return 1
  [ -r "$1" ] || cannot_read "$1: Permission denied"
}

# file_has FILE TEXT
file_has() {
  can_read "$1" || return 1
  content=$(cat -- "$1") || cannot_read "$1"
  case $content in *"$2"*) return 0 ;; esac
  return 1
}

ends_in_newline() {
  [ "$(tail -c 1 -- "$1" && echo .)" = "$newline." ]
}

# for_each LINES COMMAND: runs the command with each line.
for_each() {
  IFS=$newline
  for each_line in $1; do IFS=" $newline" && "$2" "$each_line"; done
  IFS=" $newline"
}

# walk COMMAND FOLDER PATTERN: runs the command, which may have several words, with each path below
# the folder that matches. Unlike the shell's own expansion, it never overlooks an unreadable folder.
walk() {
  is_folder "$2/" || return 0
  case ${3%%/*} in *\**) { [ -r "$2" ] && [ -x "$2" ]; } || cannot_read "$2: Permission denied" ;; esac
  set +f
  # shellcheck disable=SC2231  # it is meant as a pattern
  for entry in "$2"/${3%%/*}; do
    set -f
    case $3 in
      */*) walk "$1" "$entry" "${3#*/}" ;;
      *) if [ -h "$entry" ] || exists "$entry"; then $1 "$entry"; fi ;;
    esac
  done
}

# absolute PATH: sets $path, with ~ expanded and no trailing slash.
absolute() {
  case $1 in
    /*) path=$1 ;;
    [~] | [~]/*) path=${HOME-}${1#?} ;;
    *) path=$started_in/$1 ;;
  esac
  while [ "$path" != / ] && [ "$path" != "${path%/}" ]; do path=${path%/}; done
}

# real_path PATH: sets $path, with links resolved if it exists.
real_path() {
  absolute "$1"
  if exists "$path"; then path=$(readlink -f -- "$path") || cannot_read "$1"; fi
}

same_file() {
  # shellcheck disable=SC3013  # dash, bash and busybox all have -ef
  exists "$1" && exists "$2" && [ "$1" -ef "$2" ]
}

# Whether make and Kbuild's shell lines can carry the path unquoted.
is_make_safe() {
  case $1 in *[][[:space:]\"\'\`\$\#%\&\(\)*:\;\<\>=?\\\|]*) return 1 ;; esac
}

is_identifier() {
  case $1 in '' | [0-9]* | *[!A-Za-z0-9_]*) return 1 ;; esac
}

installed() {
  command -v "$1" >/dev/null 2>&1
}

require_tools() {
  for tool in sh sed awk cat env ls mkdir mktemp mv readlink rm tail; do
    installed "$tool" || { echo "kfeat-configure: error: $tool is not on PATH" >&2 && exit 3; }
  done
}

# write FILE TEXT...: the texts are in the escaped form of printf's %b, as all of a pack's text is.
write() {
  written=$1
  shift
  printf %b "$@" 2>/dev/null >"$written" || cannot_write "$written"
}

# unpack NAME: standard input becomes that file of the work folder.
unpack() {
  cat 2>/dev/null >"$work/$1" || cannot_write "$work/$1"
}

# run_awk PARTS NAME=VALUE...: runs the awk program that has these parts, and takes the assignments that
# it prints. A program reports a fault by assigning to "trouble".
run_awk() {
  awk_files='' trouble='' trouble_status=3 awk_ended=''
  for awk_part in common $1; do awk_files="$awk_files -f $work/$awk_part.awk"; done
  shift
  # shellcheck disable=SC2086  # the work folder's path has no spaces
  assignments=$(awk $awk_files "$@") && eval "$assignments"
  [ -n "$awk_ended" ] || fail 3 "awk failed in $awk_part.awk" 'fix: see whether awk works here, and the disk under TMPDIR has room'
  [ -z "$trouble" ] || fail "$trouble_status" "$trouble"
}

# A shell acts on a signal only between commands, or in "wait". So whatever takes long runs in the
# background, and each shell hands the signal down to its child.
run_child() {
  "$@" &
  child=$!
  wait "$child"
  child_status=$?
  child=
  return "$child_status"
}

stop_child() {
  [ -z "$child" ] || { kill "$child" && wait "$child"; } 2>/dev/null
}

clean_up() {
  eval "rm -f -- $own_files"
  [ -z "$work" ] || rm -rf -- "$work"
}

die_of() {
  trap '' HUP INT TERM PIPE
  stop_child
  clean_up
  trap - EXIT "$1"
  kill -s "$1" $$
  exit 3
}

# Sets $work to a private folder whose path Kbuild can take.
make_work_folder() {
  trap clean_up EXIT
  trap 'die_of HUP' HUP
  trap 'die_of INT' INT
  trap 'die_of TERM' TERM
  trap 'die_of PIPE' PIPE
  for base in "${TMPDIR:-/tmp}" /tmp /var/tmp; do
    base=$(readlink -f -- "$base" 2>/dev/null) || continue
    case $base in *[!A-Za-z0-9_/.+-]*) continue ;; esac
    work=$(mktemp -d "$base/kfeat-XXXXXX" 2>/dev/null) && return
  done
  fail 3 'cannot make a temporary folder' 'fix: set TMPDIR to a writable folder'
}
