#!/usr/bin/env bats
# A fault of the toolchain or the headers is exit 3, never a "no", and spoils no output.
# shellcheck disable=SC2154  # bats sets output and stderr

load lib/common
load lib/tiny
load lib/packs

setup() {
  common_setup
  small_pack
  configure 0 --probes small.toml -o out
  BEFORE=$(snapshot out)
}

# broken ARGS...: configure fails with advice, and leaves the earlier outputs alone.
broken() {
  configure 3 -o out "$@"
  assert_has "$stderr" 'fix:'
  [ -z "$output" ]
  [ "$(snapshot out)" = "$BEFORE" ]
}

@test "a missing compiler is a fault" {
  broken --probes small.toml CC=no-such-compiler
  assert_has "$stderr" no-such-compiler
}

@test "a compiler that refuses a flag is a fault" {
  broken --probes small.toml KCFLAGS=-fno-such-flag
  assert_has "$stderr" 'unrecognized command' -fno-such-flag 'command:'
}

@test "a compiler killed on one probe is a fault, which is not cached" {
  echo 'VICTIM.code = "int marked_victim;"' >victim.toml
  touch armed
  wrapper cc <<END
for source; do :; done
if [ -e "$PWD/armed" ] && grep -qs marked_victim -- "\$source"; then kill -KILL \$\$; fi
END
  broken --probes victim.toml CC="$PWD/cc"
  assert_has "$stderr" illed 'command:'
  rm armed
  configure 0 --probes victim.toml CC="$PWD/cc"
  assert_answers VICTIM=yes
}

@test "a wrapper that silences warnings is a fault" {
  wrapper cc <<<'set -- "$@" -w'
  broken --probes small.toml CC="$PWD/cc"
  assert_has "$stderr" 'does not report wrong code'
}

@test "-w among the flags changes no answer" {
  echo 'DROPS_CONST.code = "const int *from = NULL; int *to = from;"' >const.toml
  configure 0 --probes const.toml KCFLAGS=-w
  assert_answers DROPS_CONST=no
}

@test "a header that exists but does not compile is a fault, whatever the question" {
  local question
  for question in 'function = "no_such_function"' 'type = "atomic_t"' 'code = ""'; do
    printf '[A]\nincludes = ["linux/spinlock_api_up.h"]\n%s\n' "$question" >own.toml
    broken --probes own.toml
    assert_has "$stderr" spinlock_api_up.h: error: 'command:'
  done
}

@test "a missing include of the whole file is a fault" {
  printf 'includes = ["linux/no_such_header.h"]\n[A]\nfunction = "kfree"\n' >file.toml
  broken --probes file.toml
  assert_has "$stderr" file.toml:2 linux/no_such_header.h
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

@test "a compiler that hangs, or prints without end, is stopped and is a fault" {
  echo 'VICTIM.code = "int marked_victim;"' >victim.toml
  wrapper cc <<END
for source; do :; done
if grep -qs marked_victim -- "\$source"; then . "$PWD/misbehave"; fi
END
  echo 'exec sleep 1000' >misbehave
  broken --probes victim.toml CC="$PWD/cc" --timeout 5
  assert_has "$stderr" 'timed out' --timeout
  echo 'exec yes "probe.c:1:1: error: again" >&2' >misbehave
  broken --probes victim.toml CC="$PWD/cc"
  assert_has "$stderr" 'printed more than'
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
