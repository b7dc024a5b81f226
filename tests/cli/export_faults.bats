#!/usr/bin/env bats
# In the exported script too, a fault is exit 3 and never a "no".
# shellcheck disable=SC2016,SC2154  # the wrappers expand their own text; bats sets output and stderr

load lib/common
load lib/tiny
load lib/export
load lib/packs

setup() {
  common_setup
  echo 'int victim;' >VICTIM.c
}

# own_tree: ./tree, the older kernel, with files that a test may change.
own_tree() {
  mkdir -p tree/include/config
  ln -s "$KOLD"/{.config,.kernelvariables,Makefile,arch,scripts,tools} tree/
  ln -s "$KOLD/include/generated" tree/include
  cp "$KOLD"/include/config/{auto.conf,kernel.release} tree/include/config
}

# assert_fault CAUSE ARGS...
assert_fault() {
  script 3 --with-linux "$KOLD" -o unwritten "${@:2}"
  assert_has "$stderr" "$1"
  [ ! -e unwritten ]
}

@test "a compiler that dies, lies or loses its messages gives no answer" {
  export_packs ./VICTIM.c
  local case
  for case in 'kill -KILL $$|killed by signal 9' 'exit 1|status 1' 'exit 0|wrote no output' \
    'exec gcc "$@" 2>/dev/null|cut short' 'printf "kfeat-probe-0.c:1:1: error: cut" >&2; exit 1|status 1' \
    'echo "x.s:4: Error: bad register" >&2; exit 1|assembler refuses' \
    'printf "%s\n" "kfeat-probe-0.c:1:1: error: x" "cc1: out of memory" >&2; exit 1|out of memory'; do
    on_victim "${case%|*}"
    assert_fault "${case#*|}" CC="$PWD/cc"
  done
}

@test "a wrapper that makes errors of warnings decides nothing" {
  echo 'static int unused;' >WARNS.c
  export_packs ./WARNS.c
  wrapper cc <<<'set -- "$@" -Werror=unused-variable'
  assert_fault 'is given -Werror' CC="$PWD/cc"
}

@test "a header that does not compile or is missing is a fault, and one run names every such probe" {
  echo 'not C' >broken.h
  echo '#include <broken.h>' >first.c
  printf '%s\n' 'int first;' '#include <broken.h>' >late.c
  printf '%s\n' "cflags = '-I$PWD'" 'FIRST.source = "first.c"' 'LATE.source = "late.c"' 'AFTER.all = "FIRST"' >pack.toml
  printf '%s\n' 'includes = "gone.h"' 'MISSING.kconfig = "SMP"' >other.toml
  export_packs ./pack.toml ./other.toml
  assert_same_failure 3 --with-linux "$KOLD"
  assert_has "$stderr" 'FIRST cannot be asked: its headers do not compile' broken.h 'either: LATE MISSING'
}

@test "a Module.symvers or a configuration that is not whole gives no no" {
  own_tree
  echo 'GONE.exported = "no_such_symbol"' >pack.toml
  export_packs ./pack.toml
  assert_fault 'Module.symvers is missing' --with-linux tree
  head -c -6 "$KOLD/Module.symvers" >tree/Module.symvers
  assert_fault 'cut short' --with-linux tree
  grep -P '\tvmlinux\t' "$KOLD/Module.symvers" >tree/Module.symvers
  assert_fault 'lists no symbol of any module' --with-linux tree
  sed -i '/^CONFIG_SMP=/d' tree/include/config/auto.conf
  assert_fault 'disagree about CONFIG_SMP' --with-linux tree
}

@test "a signal ends the compilers and leaves nothing behind" {
  export_packs ./VICTIM.c
  mkdir tmp
  mkfifo started
  on_victim "echo \$\$ >$PWD/started; exec sleep 600"
  KFEAT=no TMPDIR=$PWD/tmp sh kfeat-configure --with-linux "$KOLD" -o unwritten CC="$PWD/cc" 3>&- &
  local script=$! compiler ended=0
  compiler=$(timeout 120 cat started)
  kill "$script"
  wait "$script" || ended=$?
  [ "$ended" -eq 143 ]
  run ! kill -0 "$compiler"
  [ -z "$(ls -A tmp)" ]
  [ ! -e unwritten ]
}
