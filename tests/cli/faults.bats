#!/usr/bin/env bats
# A fault of the toolchain or the headers is exit 3, never a "no", and spoils no output.
# shellcheck disable=SC2154  # bats sets output and stderr

load lib/common
load lib/tiny
load lib/packs
load lib/either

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
  assert_has "$stderr" "the compiler 'no-such-compiler' is not installed"
}

@test "a compiler that refuses a flag is a fault" {
  broken --probes small.toml KCFLAGS=-fno-such-flag
  assert_has "$stderr" 'unrecognized command' -fno-such-flag 'command:'
}

@test "a compiler killed on one probe is a fault, which is not cached" {
  echo 'VICTIM.code = "int marked_victim;"' >victim.toml
  touch armed
  on_victim "[ ! -e '$PWD/armed' ] || kill -KILL \$\$"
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
    assert_has "$stderr" spinlock_api_up.h: error:
    through_script || assert_has "$stderr" 'command:'
  done
}

@test "header-errors = \"no\" excuses a sound header in the wrong place, and no damaged one" {
  printf 'cflags = "-I%s"\nheader-errors = "no"\nA = { code = "", includes = "outer.h" }\n' "$PWD" >own.toml
  echo '#include <inner.h>' >outer.h
  echo 'needs_another_header_t x;' >inner.h
  kfeat 0 configure --with-linux "$KOLD" --probes own.toml -o sound
  grep -q '#undef A' sound/kfeat_config.h
  printf '#ifndef INNER_H\nstruct cut { int' >inner.h
  broken --probes own.toml
  assert_has "$stderr" unterminated
  rm inner.h
  broken --probes own.toml
  assert_has "$stderr" 'inner.h: No such file'
}

@test "a missing include of the whole file is a fault" {
  printf 'includes = ["linux/no_such_header.h"]\n[A]\nfunction = "kfree"\n' >file.toml
  broken --probes file.toml
  assert_has "$stderr" linux/no_such_header.h
  # The script is the same wherever its packs lay, so it cannot name them.
  through_script || assert_has "$stderr" file.toml:2
}

@test "a compiler that hangs is stopped and is a fault" {
  echo 'VICTIM.code = "int marked_victim;"' >victim.toml
  on_victim 'exec sleep 1000'
  broken --probes victim.toml CC="$PWD/cc" --timeout 5
  assert_has "$stderr" --timeout
}

# refusing_compiler NAME TRIPLE: it builds for that machine, and knows none of Kbuild's flags.
refusing_compiler() {
  wrapper "$1" <<<"[ \$1 != -dumpmachine ] || exec echo $2; echo 'cc: error: unrecognized command-line option' >&2; exit 1"
}

# configured_tree OPTION=VALUE...: ./tree is the kernel without its architecture and compiler, and with these.
configured_tree() {
  rm -rf tree
  cp -r "$KOLD" tree
  sed -i -E '/CONFIG_(X86|CC_IS_|CC_VERSION)/d' tree/include/{config/auto.conf,generated/autoconf.h}
  printf 'CONFIG_%s\n' "$@" >>tree/include/config/auto.conf
  printf '#define CONFIG_%s 1\n' "${@%%=*}" >>tree/include/generated/autoconf.h
}

@test "for a compiler that does not suit the kernel, the advice has the word to pass" {
  refusing_compiler gcc-4 x86_64-linux-gnu
  refusing_compiler clang x86_64-linux-gnu
  configured_tree X86_64=y CC_IS_GCC=y 'CC_VERSION_TEXT="gcc-12 (Tiny) 12.2.0"'
  KERNEL=./tree broken --probes small.toml CC="$PWD/gcc-4"
  assert_has "$stderr" "compiler: $PWD/gcc-4" 'was built with: gcc-12 (Tiny) 12.2.0' 'built the kernel as CC='
  KERNEL=./tree broken --probes small.toml CC="$PWD/clang"
  assert_has "$stderr" 'configured for gcc' 'pass CC=gcc'
  configured_tree X86_64=y CC_IS_CLANG=y
  KERNEL=./tree broken --probes small.toml CC="$PWD/gcc-4"
  assert_has "$stderr" 'configured for clang; pass LLVM=1 or CC=clang'
  configured_tree ARM64=y CC_IS_GCC=y
  KERNEL=./tree broken --probes small.toml CC="$PWD/gcc-4"
  assert_has "$stderr" 'builds for x86_64; pass ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu-,'
}

@test "an ARCH that does not suit the kernel is named, with where it came from" {
  configured_tree X86_64=y
  rm tree/.kernelvariables
  KERNEL=./tree ARCH=sparc broken --probes small.toml
  assert_has "$stderr" 'ARCH=sparc comes from the environment' 'must suit this x86_64 kernel'
  KERNEL=./tree broken --probes small.toml ARCH=sparc
  assert_has "$stderr" 'ARCH=sparc comes from the command line'
}
