# --- The lock on the output folder ---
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
