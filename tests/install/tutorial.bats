#!/usr/bin/env bats
# docs/tutorial.md, followed as a reader would, with the installed kfeat on PATH.
#
# A code block after "Save this as `NAME`:" is written to that file. In a console block, a line that
# begins with "$ " is a command, and the lines up to the next one are its output.

load ../cli/lib/common
load prefix

# Blanks out what changes with an update of Debian's packages or with the locale.
stable() {
  sed -E -e 's/6\.1\.0-[0-9]+/6.1/g; s/6\.12\.[0-9]+/6.12/g; s/\.h:[0-9]+/.h/; s/CRC 0x[0-9a-f]+/CRC/' \
    -e "s/^compiler .*/compiler/; s/‘|’/'/g; s/[[:blank:]]+/ /g"
}

# reads_as PRINTED REAL: the two files hold the same text, where a line "..." stands for any lines.
reads_as() {
  local line pattern=
  while IFS= read -r line; do
    if [ "$line" = '\.\.\.' ]; then pattern+='*'; else pattern+=$line$'\n'; fi
  done < <(stable <"$1" | sed 's/[[:punct:]]/\\&/g')
  # shellcheck disable=SC2053  # the right side is a pattern
  [[ $(stable <"$2" && echo end) == ${pattern}end ]]
}

# check COMMAND: it succeeds, and prints what $printed holds. It runs in this shell, so that its
# variables and its "cd" last.
check() {
  local real=$BATS_TEST_TMPDIR/real
  echo "\$ $1"
  eval "$1" >"$real" 2>&1 </dev/null || { cat "$real" && return 1; }
  reads_as "$printed" "$real" || { diff -u "$printed" "$real" || return 1; }
}

@test "the tutorial's commands run as printed, and print what it shows" {
  PATH=$PREFIX/bin:$PATH
  unset -f kfeat
  # shellcheck disable=SC2016  # the backquotes are Markdown's
  local fence='```' save='Save this as `([^`]+)`:$' printed=$BATS_TEST_TMPDIR/printed
  local line block=prose file='' command=''
  while IFS= read -r line; do
    if [[ -n $command && ($line == '$ '* || $line == "$fence") ]]; then
      check "$command"
      command=
    fi
    case $block:$line in
      prose:"$fence"console) block=console ;;
      prose:"$fence"*)
        [ -n "$file" ] || { echo "a $line block is neither a console nor a file to save" && false; }
        : >"$file"
        block="file"
        ;;
      prose:*) if [[ $line =~ $save ]]; then file=${BASH_REMATCH[1]}; fi ;;
      *:"$fence") block=prose file= ;;
      file:*) printf '%s\n' "$line" >>"$file" ;;
      console:'$ '*) command=${line#'$ '} && : >"$printed" ;;
      console:*) printf '%s\n' "$line" >>"$printed" ;;
    esac
  done <"$ROOT/docs/tutorial.md"
  [ -s "report/cells/$R61/modules/hello.ko" ]
  [ -s "report/cells/$R612/modules/hello.ko" ]
}
