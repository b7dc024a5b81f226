# Bash completion for kfeat. The commands and options are read from the program's own --help.

# The words that may follow OPTION, where they are not only file names.
_kfeat_values() {
  local tree
  case $1 in
    --engine) echo fast kbuild ;;
    --fail-on) echo drift breaks ;;
    --with-o2ib | --old-o2ib | --new-o2ib) echo auto yes kernel no ;;
    --with-linux)
      for tree in /lib/modules/*/build; do
        [ ! -d "$tree" ] || basename "${tree%/build}"
      done
      ;;
  esac
}

_kfeat() {
  local program=${1/#\~\//$HOME/} word=$2 previous=$3 command=() words
  # Bash splits --option=value into three words.
  if [ "${COMP_WORDS[COMP_CWORD]}" = = ]; then
    word='' previous=${COMP_WORDS[COMP_CWORD - 1]}
  elif [ "$previous" = = ]; then
    previous=${COMP_WORDS[COMP_CWORD - 2]}
  fi
  ((COMP_CWORD == 1)) || command=("${COMP_WORDS[1]}")

  if [[ $word == -* ]]; then
    words=$("$program" "${command[@]}" --help 2>/dev/null | sed -n 's/^  \(-[^ ]*\).*/\1/p' | tr , ' ')
  elif ((COMP_CWORD == 1)); then
    words=$("$program" --help 2>/dev/null | sed -n '/^Subcommands:/,/^$/s/^  \([a-z][^ ]*\).*/\1/p')
  elif [ "$previous" = --used-by ]; then
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -d -- "$word")
    return
  else
    words=$(_kfeat_values "$previous")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _kfeat kfeat
