#!/usr/bin/env bats
# Which compiler a kernel gets when the user names none. The compilers are the real gcc 11 and 12,
# and clang 14 and 16; PATH holds only those that a test installs.
# shellcheck disable=SC2154  # bats sets output and stderr

load ../cli/lib/common
load ../cli/lib/tiny
load ../cli/lib/matrix

# gcc 12 knows this flag, and gcc 11 does not.
NEW_FLAG=-ftrivial-auto-var-init=zero

setup() {
  common_setup
  matrix_pack
  mkdir bin
  local tool
  for tool in sh make as ld nm awk sed grep cat rm mkdir; do ln -s "$(type -P "$tool")" bin; done
  ln -s /usr/bin/python3 bin
  RUN_UNDER=(env "PATH=$PWD/bin" "KFEAT_ROOT=$PWD/root")
  export KFEAT_CACHE_DIR=$PWD/cache
}

# installed NAME=COMPILER...
installed() {
  local pair
  for pair; do ln -s "$(type -P "${pair#*=}")" "bin/${pair%=*}"; done
}

# configure_tree DIR OPTION=VALUE...
configure_tree() {
  local tree=$1
  shift
  printf 'CONFIG_%s\n' "$@" >>"$tree/include/config/auto.conf"
  printf '#define CONFIG_%s 1\n' "${@%%=*}" >>"$tree/include/generated/autoconf.h"
}

# built_by NAME MAJOR [RELEASE]: ./NAME-tiny is a kernel that this gcc built.
built_by() {
  tiny_kernel "$PWD/$1-tiny" "${3:-6.1.0-$2-tiny}"
  configure_tree "$1-tiny" "GCC_VERSION=${2}0200"
}

# needs_flag NAME FLAG
needs_flag() { echo "KBUILD_CFLAGS += $2" >>"$1-common/arch/x86/Makefile"; }

# one_cell STATUS [LINE...]: a matrix of ./k-tiny, as the cell k.
one_cell() {
  target k ./k-tiny "${@:2}" >m.toml
  kfeat "$1" matrix m.toml -o out
}

chosen() { cell out "${1:-k}" '.report.target.make.CC // "own"'; }

configure() { kfeat "$1" configure --with-linux ./k-tiny --without-o2ib --probes ./pack.toml "${@:2}"; }

@test "each cell gets the compiler that built its kernel, and says so in its log and in matrix.json" {
  installed gcc=gcc-12 gcc-11=gcc-11
  built_by old 11
  built_by new 12
  { target old ./old-tiny; target new ./new-tiny; } >m.toml
  kfeat 0 matrix m.toml -o out
  [ "$(chosen old) $(chosen new)" = "gcc-11 own" ]
  assert_has "$(cell out old .report.target.compiler)" ') 11.'
  local reason='using gcc-11 (gcc 11) for 6.1.0-11-tiny, which gcc 11 built; Kbuild would run gcc (gcc 12)'
  [ "$(cell out old .report.target.compiler_choice)" = "$reason" ]
  assert_has "$(<out/cells/old/log.txt)" "$reason"
  [ "$(cell out new .report.target.compiler_choice)" = null ]
  kfeat 0 merge out -o again
  cmp {out,again}/matrix.json
}

@test "a cell's build, and a kfeat inside it, get the cell's compiler" {
  installed gcc=gcc-12 gcc-11=gcc-11
  mkdir project
  built_by k 11
  tiny_driver project
  cp pack.toml project
  # shellcheck disable=SC2016  # make expands them
  printf 'all:\n\t%s\n\t%s\n' 'kfeat configure --with-linux $(K) --probes ./pack.toml -o $(OUT)/nested' \
    'make -C $(K) M=$(CURDIR) modules' >project/Makefile
  target k ../k-tiny 'no-symvers = true' 'build = "make K={linux} OUT={out}"' >project/m.toml
  kfeat 0 matrix project/m.toml -o out
  assert_has "$(readelf -p .comment out/cells/k/modules/m.ko)" ') 11.'
  assert_has "$(jq -r .target.compiler out/cells/k/nested/kfeat.json)" ') 11.'
}

@test "diff and history choose for each side" {
  installed gcc=gcc-12 gcc-11=gcc-11
  built_by old 11
  built_by new 12
  echo 'MAJOR.value = "__GNUC__"' >major.toml
  kfeat 1 diff ./old-tiny ./new-tiny --without-o2ib --probes ./major.toml
  [[ $output =~ MAJOR.*11.*12 ]]
  assert_has "$stderr" 'using gcc-11'
  kfeat 0 history ./old-tiny ./new-tiny --without-o2ib --probes ./major.toml -o logs
  [[ $output =~ MAJOR.*11.*12 ]]
  assert_has "$(cat logs/cells/*/log.txt)" 'using gcc-11'
}

@test "configure keeps Kbuild's own compiler while it works, since a plain make may follow" {
  installed gcc=gcc-12 gcc-11=gcc-11
  built_by k 11
  configure 0
  [ -z "$stderr" ]
  [ "$(jq -c '.target | [.make, .compiler_choice]' kfeat.json)" = '[{},null]' ]
}

@test "configure chooses if Kbuild's own refuses the kernel's flags, and kfeat.mk builds with that one" {
  installed gcc=gcc-11 gcc-12=gcc-12
  built_by k 12
  needs_flag k "$NEW_FLAG"
  configure 0
  assert_has "$stderr" 'using gcc-12 (gcc 12)' 'Kbuild would run gcc (gcc 11), which fails' "$NEW_FLAG"
  tiny_driver .
  "${RUN_UNDER[@]}" make -s -f kfeat.mk
  assert_has "$(readelf -p .comment m.ko)" ') 12.'
}

@test "a pinned compiler that is missing gives way to the nearest that works" {
  installed gcc-11=gcc-11 gcc-12=gcc-12
  built_by k 10
  echo 'CC = gcc-10' >>k-tiny/.kernelvariables
  configure 0
  assert_has "$stderr" 'using gcc-11 (gcc 11)' 'nearest that works to the gcc 10' 'not installed' 'package gcc-10'
  needs_flag k "$NEW_FLAG"
  configure 0
  [ "$(jq -r .target.make.CC kfeat.json)" = gcc-12 ]
}

@test "a compiler that takes the flags and fails on the headers is passed over" {
  installed gcc=gcc-11 gcc-12=gcc-12
  built_by k 10
  printf '%s\n' '#if __GNUC__ == 11' '#error not with this one' '#endif' >>k-common/include/linux/module.h
  one_cell 0
  [ "$(chosen)" = gcc-12 ]
  configure 0
  assert_has "$stderr" 'using gcc-12' 'not with this one'
}

@test "a compiler that only a warning stops still answers, with a notice" {
  installed gcc=gcc-12
  built_by k 8
  needs_flag k -Werror
  echo '#warning too new' >>k-common/include/linux/module.h
  configure 0
  assert_has "$stderr" 'builds no module' 'too new' 'package gcc-8'
  assert_answers HAVE_LIST=yes HAVE_NOTHING=no
}

@test "compilers are found in RHEL's toolsets, under a triple, and behind another of their name" {
  installed gcc=gcc-12 aarch64-linux-gnu-gcc-11=gcc-11 x86_64-w64-mingw32-gcc=gcc-11 gcc-ar-11=gcc-11
  built_by k 11
  one_cell 0
  [ "$(chosen)" = own ]
  local toolset=$PWD/root/opt/rh/gcc-toolset-11/root/usr/bin
  mkdir -p "$toolset" later
  ln -s "$(type -P gcc-11)" "$toolset/gcc"
  one_cell 0
  [ "$(chosen)" = "$toolset/gcc" ]
  mv "$toolset/gcc" later
  RUN_UNDER+=("PATH=$PWD/bin:$PWD/later")
  one_cell 0
  [ "$(chosen)" = "$PWD/later/gcc" ]
  installed x86_64-conda-linux-gnu-gcc=gcc-11
  one_cell 0
  [ "$(chosen)" = x86_64-conda-linux-gnu-gcc ]
}

@test "with CROSS_COMPILE, only compilers with that prefix count" {
  installed gcc-13=gcc-12 aarch64-linux-gnu-gcc-12=aarch64-linux-gnu-gcc-12
  built_by k 13
  configure 0 CROSS_COMPILE=aarch64-linux-gnu-
  [ "$(jq -r .target.make.CC kfeat.json)" = aarch64-linux-gnu-gcc-12 ]
  assert_has "$stderr" 'package gcc-13-aarch64-linux-gnu;'
}

@test "a kernel from before CONFIG_GCC_VERSION names its compiler in compile.h" {
  installed gcc=gcc-12 gcc-11=gcc-11
  tiny_kernel "$PWD/k-tiny" 3.10.0-1160.el7.x86_64
  echo '#define LINUX_COMPILER "gcc version 4.8.5 20150623 (Red Hat 4.8.5-44) (GCC) "' >k-tiny/include/generated/compile.h
  one_cell 0
  assert_has "$(cell out k .report.target.compiler_choice)" 'using gcc-11' 'the gcc 4 that' 'container of RHEL 7'
  echo '#define LINUX_COMPILER "gcc (crosstool-NG 12.24.0) 11.3.0"' >k-tiny/include/generated/compile.h
  one_cell 0
  assert_has "$(cell out k .report.target.compiler_choice)" 'which gcc 11 built'
}

@test "a kernel that clang built gets the nearest clang, with its linker" {
  installed gcc=gcc-12 clang=clang-16 clang-14=clang-14
  tiny_kernel "$PWD/k-tiny" 6.1.0-1-tiny
  configure_tree k-tiny CC_IS_CLANG=y CLANG_VERSION=130001 LD_IS_LLD=y
  one_cell 0
  [ "$(cell out k '.report.target.make | "\(.CC) \(.LLVM)"')" = 'clang-14 -14' ]
}

@test "the user's compiler wins, from a word, a matrix file or an outer make" {
  installed gcc=gcc-12 gcc-11=gcc-11 gcc-12=gcc-12
  built_by k 11
  one_cell 0 'make = { CC = "gcc-12" }'
  [ "$(chosen) $(cell out k .report.target.compiler_choice)" = 'gcc-12 null' ]
  needs_flag k "$NEW_FLAG"
  configure 3 CC=gcc-11
  MAKEFLAGS=' -- CC=gcc-11' configure 3
  assert_has "$stderr" 'compiler: gcc-11'
}

@test "a warm run compiles nothing, and sees a compiler that was installed since" {
  installed gcc=gcc-11 gcc-12=gcc-12
  built_by k 10
  needs_flag k "$NEW_FLAG"
  configure 0
  local cold=$stderr
  configure 0 --verbose
  [ "$(grep '^+' <<<"$stderr")" = '+ gcc-12 --version' ]
  assert_has "$stderr" "$cold"
  # shellcheck disable=SC2016  # the wrapper expands them
  printf '%s\n' '#!/bin/sh' '[ "$1" != -dumpversion ] || exec awk "BEGIN { print 10 }"' \
    "exec $(type -P gcc-12) -U__GNUC__ -D__GNUC__=10 \"\$@\"" >bin/gcc-10
  chmod +x bin/gcc-10
  configure 0
  assert_has "$stderr" 'using gcc-10 (gcc 10)'
  rm bin/gcc-10
  configure 0
  [ "$stderr" = "$cold" ]
}

@test "if no compiler works, the error has what each said, and this host's package" {
  installed gcc=gcc-11
  built_by k 14 6.12.0-55.el10_0.x86_64
  needs_flag k "$NEW_FLAG"
  mkdir -p root/etc
  echo ID=debian >root/etc/os-release
  configure 3
  assert_has "$stderr" 'no installed compiler' 'which gcc 14 built' "gcc: gcc: error" "$NEW_FLAG" \
    'install the package gcc-14;' 'such as almalinux:10'
  printf '%s\n' 'ID="almalinux"' 'ID_LIKE="rhel centos fedora"' >root/etc/os-release
  configure 3
  assert_has "$stderr" 'install the package gcc-toolset-14-gcc;'
  # No toolset is older than the host's own gcc.
  sed -i s/=140200/=80500/ k-tiny/include/config/auto.conf
  configure 3
  assert_has "$stderr" 'fix: put a gcc 8 on PATH, or use a container'
  rm bin/gcc
  configure 3
  assert_has "$stderr" 'gcc: it is not installed' 'install the package gcc;'
}

@test "a fault of the tree, or a flag of the user's, is not laid on the compiler" {
  installed gcc=gcc-12
  built_by k 8
  configure 3 KCFLAGS=-fno-such-flag
  assert_has "$stderr" -fno-such-flag 'KCFLAGS='
  assert_lacks "$stderr" gcc-8
  mv k-common/include/linux/kernel.h .
  configure 3
  assert_has "$stderr" 'linux/kernel.h: No such file' 'tree is complete'
  assert_lacks "$stderr" gcc-8
  mv kernel.h k-common/include/linux
  needs_flag k -fplugin=./scripts/gcc-plugins/gone.so
  configure 3
  assert_has "$stderr" gone.so "the tree's own tools are missing"
  assert_lacks "$stderr" gcc-8
}

@test "a damaged compiler is passed over by name, and is chosen once it is whole" {
  installed gcc=gcc-12
  built_by k 11
  # shellcheck disable=SC2016  # the wrapper expands them
  printf '%s\n' '#!/bin/sh' "[ \$1 = -dumpversion ] || [ -e '$PWD/whole' ] ||" \
    '{ echo "gcc: fatal error: cannot execute cc1" >&2; exit 1; }' "exec $(type -P gcc-11) \"\$@\"" >bin/gcc-11
  chmod +x bin/gcc-11
  one_cell 0
  assert_has "$(cell out k .report.target.compiler_choice)" 'using gcc (gcc 12)' 'gcc-11 (gcc 11) fails' cc1
  touch whole
  one_cell 0
  [ "$(chosen)" = gcc-11 ]
}

@test "with Kbuild's own compiler missing, a damaged tree is still reported as that" {
  installed gcc-12=gcc-12
  built_by k 8
  rm k-common/include/linux/kconfig.h
  configure 3
  assert_has "$stderr" 'kconfig.h: No such file' 'compiler: gcc-12'
  assert_lacks "$stderr" gcc-8
}

@test "if the version that built the kernel fails too, its error stands" {
  installed gcc=gcc-12 gcc-11=gcc-11
  built_by k 11
  needs_flag k -fno-such-flag
  configure 3
  assert_has "$stderr" 'Kbuild cannot compile an empty file' 'compiler: gcc-11'
  assert_lacks "$stderr" 'install the package'
}

@test "Debian's kernel gets gcc 12 under another name, and never the gcc 11 that refuses its flags" {
  local tool
  for tool in uname tr head tail cut dirname basename getconf mv touch find wc sort xargs expr objdump cmp; do
    ln -s "$(type -P "$tool")" bin
  done
  installed gcc=gcc-11
  kfeat 3 configure --with-linux "$K61" --probes ./pack.toml
  assert_has "$stderr" 'gcc-12: it is not installed' "$NEW_FLAG" 'install the package gcc-12;'
  installed x86_64-linux-gnu-gcc=gcc-12
  kfeat 0 configure --with-linux "$K61" --probes ./pack.toml
  assert_has "$output" 'build with  CC=x86_64-linux-gnu-gcc'
  assert_answers HAVE_LIST=yes HAVE_MODULE_MEMORY=no
}
