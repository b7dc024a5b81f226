#!/usr/bin/env bats
# What port reads and writes.
# shellcheck disable=SC2154  # bats sets stderr

load lib

setup() {
  common_setup
  kernel old 6.1 'enum { DEMO_OLD };'
  kernel new 6.1 'enum { DEMO_NEW };'
  driver <<'END'
#if SINCE(6.5)
int value = DEMO_NEW;
#else
int value = DEMO_OLD;
#endif
END
}

@test "a byte-order mark, CRLF, Latin-1 and a missing last newline all survive the patch" {
  mkdir drv/parts
  printf '\xef\xbb\xbf/* Andr\xe9 */\r\n  # if LINUX_VERSION_CODE >= \\\r\n KERNEL_VERSION(6,5,0)\r\nint v = DEMO_NEW;\r\n#else\r\nint v = DEMO_OLD;\r\n#endif' \
    >drv/parts/v.h
  driver <<<'#include "parts/v.h"'
  port 0 old new
  printf '\xef\xbb\xbf/* Andr\xe9 */\r\n#include "../kfeat_config.h"\r\n  # ifdef HAVE_DEMO_NEW\r\nint v = DEMO_NEW;\r\n#else\r\nint v = DEMO_OLD;\r\n#endif' |
    cmp - patched/parts/v.h
  (cd drv && git init -q && git apply --whitespace=nowarn ../out/port.patch)
  diff -r -x .git drv patched
}

@test "a matrix file's cells are targets, and the driver's own packs, prefix and names are respected" {
  printf '%s\n' '[[target]]' 'name = "first"' 'linux = "old"' '[[target]]' 'name = "second"' 'linux = "new"' >m.toml
  printf '%s\n' 'probes = ["./mine.toml"]' 'prefix = "MY_"' >drv/kfeat.toml
  printf '%s\n' '[NEW_DEMO]' 'constant = "DEMO_NEW"' 'includes = ["linux/demo.h"]' >drv/mine.toml
  port 0 m.toml
  assert_conditions 'defined(MY_NEW_DEMO)'
  [ "$(jq -r '[.targets[].name] | sort | join(" ")' report)" = 'first second' ]
  run ! grep DEMO out/probes.toml

  rm drv/*.toml
  echo '#define HAVE_DEMO_NEW "something else"' >>drv/d.c
  port 0 m.toml
  assert_conditions 'defined(HAVE_DEMO_NEW_2)'
}

@test "a second port into the same folder keeps the probes that the driver has come to use" {
  port 0 old new
  rm -r drv
  mv patched drv
  kernel newer 6.1 'enum { DEMO_NEW, DEMO_NEWER };'
  printf '%s\n' '#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 9, 0)' 'enum { DEMO_NEWER };' '#endif' >>drv/d.c
  port 0 old new newer
  [ "$(grep '^\[' out/probes.toml | xargs)" = '[HAVE_DEMO_NEW] [HAVE_DEMO_NEWER]' ]
  [ "$(grep -c kfeat_config.h patched/d.c)" -eq 1 ]
  make_in 0 patched newer
}

@test "bad input is exit 2, and a pack that port did not write is not replaced" {
  kfeat 2 port drv old
  assert_has "$stderr" '-o OUT'
  kfeat 2 port . old -o out
  assert_has "$stderr" 'has neither a Kbuild file nor a Makefile'
  kfeat 2 port drv nowhere -o out
  assert_has "$stderr" "the target 'nowhere' is no folder"
  assert_lacks "$stderr" --prepare
  saved_report 6.1.0 A=yes >saved.json
  kfeat 2 port drv saved.json -o out
  assert_has "$stderr" 'is a saved report'
  mkdir out
  echo 'MINE.kconfig = "MODULES"' >out/probes.toml
  kfeat 2 port drv old -o out
  assert_has "$stderr" 'kfeat port did not write it'
  [ "$(<out/probes.toml)" = 'MINE.kconfig = "MODULES"' ]
}

@test "a compiler that is killed in a trial is exit 3, and no branch is blamed" {
  printf '%s\n' '#!/bin/sh' 'case "$*" in *-DKFEAT_TURN*) kill -KILL $$ ;; esac' 'exec gcc "$@"' >cc
  chmod +x cc
  kfeat 3 port drv old new CC="$PWD/cc" -o out
  assert_has "$stderr" 'did not run to its end'
  [ ! -e out ]
}

@test "what somebody has written or added in the output folder is not lost" {
  port 0 old new
  printf '%s\n' '[HAVE_MINE]' 'header = "linux/demo.h"' >>out/probes.toml
  port 0 old new
  [ "$(grep '^\[' out/probes.toml | xargs)" = '[HAVE_DEMO_NEW] [HAVE_MINE]' ]
  echo 'my own work' >>out/port.patch
  kfeat 2 port drv old new -o out
  assert_has "$stderr" 'out/port.patch is there already'
  grep -q 'my own work' out/port.patch
}
