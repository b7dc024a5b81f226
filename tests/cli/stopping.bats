#!/usr/bin/env bats
# kfeat stops cleanly on a signal, a flood of messages or a full disk, and spoils no output.
# shellcheck disable=SC2154  # bats sets stderr

load lib/common
load lib/tiny
load lib/packs

setup() {
  common_setup
  small_pack
  configure 0 --probes small.toml -o out
  BEFORE=$(snapshot out)
}

@test "a compiler that prints without end is stopped and is a fault" {
  echo 'VICTIM.code = "int marked_victim;"' >victim.toml
  on_victim 'exec yes "probe.c:1:1: error: again" >&2'
  configure 3 --probes victim.toml CC="$PWD/cc" -o out
  assert_has "$stderr" 'printed more than' fix:
  [ "$(snapshot out)" = "$BEFORE" ]
}

@test "Ctrl-C ends the children, and leaves no temporary file and no new output" {
  echo 'VICTIM.code = "int marked_victim;"' >victim.toml
  mkdir tmp
  # The compiler sends the signal, so that it arrives while a child and a grandchild run.
  wrapper cc <<END
for source; do :; done
if grep -qs marked_victim -- "\$source"; then
  sleep 600 &
  echo \$\$,\$! >"$PWD/children"
  kill -INT \$PPID
  wait
fi
END
  TMPDIR=$PWD/tmp run -130 env --default-signal=INT "$KFEAT" configure --with-linux "$KOLD" \
    --probes victim.toml -o out CC="$PWD/cc"
  [ -s children ]
  run -1 grep -v Z < <(ps -o stat= -p "$(<children)")
  [ -z "$(ls -A tmp)" ]
  [ "$(snapshot out)" = "$BEFORE" ]
}

@test "when one output cannot be written, none is replaced" {
  printf '{{ "x" * 3000000 }}' >large.j2
  configure 0 --probes small.toml --prefix P_ --template large.j2:large -o elsewhere
  (
    ulimit -f 2000
    configure 3 --probes small.toml --prefix P_ --template large.j2:large -o out
    assert_has "$stderr" 'cannot write' large
  )
  [ "$(snapshot out)" = "$BEFORE" ]
}
