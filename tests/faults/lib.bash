# Shared by the tests that interrupt a run. Load lib/common first.
# shellcheck disable=SC2154  # bats sets status and stderr

# pack LEVEL [KEY...]: writes ./pack.toml. The level shows in each of the five outputs.
pack() {
  printf '%s\n' "${@:2}" 'includes = ["linux/types.h"]' "LEVEL.value = 'sizeof(__u8) * $1'" \
    'HAVE_U8.type = "__u8"' 'HAVE_NOTHING.function = "no_such_function"' \
    'HAVE_MISUSE.code = "__u8 byte; byte.x = 1;"' >pack.toml
}

# prepare [KEY...]: ./old has the outputs for level 1 and ./new those for level 2, which ./pack.toml
# then asks for. RUN is the command, less its output folder and cache.
prepare() {
  export KFEAT_PYTHON=/usr/bin/python3 TMPDIR=$PWD/tmp
  mkdir tmp
  RUN=("$KFEAT" configure --quiet --probes pack.toml)
  [ $# -gt 0 ] || RUN+=(--with-linux "$K61")
  pack 1 "$@"
  "${RUN[@]}" -o old --cache-dir old-cache
  pack 2 "$@"
  "${RUN[@]}" -o new --no-cache
  [ "$(answers new/kfeat.json | xargs)" = 'LEVEL=2 HAVE_U8=yes HAVE_NOTHING=no HAVE_MISUSE=no' ]
}

# Puts ./out and ./cache back as the run for level 1 left them.
rewind() {
  rm -rf out cache
  cp -r old out
  cp -r old-cache cache
}

# The run that has just ended either wrote the right outputs, or said why not and changed none.
assert_right_or_refused() {
  if [ "$status" -eq 0 ]; then
    diff -r new out
  else
    echo "exit $status: $stderr"
    [ "$status" -eq 3 ]
    assert_has "$stderr" "$@"
    diff -r old out
  fi
}

# Whatever the last run left in the cache and the output folder, the next one is right.
assert_recovers() {
  "${RUN[@]}" -o out --cache-dir cache
  diff -r new out
}

# calls_of SYSCALL: how often kfeat itself makes this system call in a whole run.
calls_of() {
  rewind
  strace -qq -e "trace=$1" -o trace "${RUN[@]}" -o out --cache-dir cache
  grep -c "^$1(" trace
}

# tampered SYSCALL N ACTION: a run whose Nth such call gets strace's ACTION.
tampered() {
  echo "$1 number $2: $3"
  rewind
  run --separate-stderr strace -qq -o trace -e "trace=$1" -e "inject=$1:$3:when=$2" \
    "${RUN[@]}" -o out --cache-dir cache
}
