#!/usr/bin/env bats
# shellcheck disable=SC2154  # bats sets stderr

load ../cli/lib/common
load ../cli/lib/drift
load ../cli/lib/export
load ../cli/lib/lnd
load ../cli/lib/property

# Debian's trees are configured for gcc; these tell Kbuild to choose clang's flags.
AS_CLANG=(CONFIG_CC_IS_GCC= CONFIG_CC_IS_CLANG=y CONFIG_GCC_VERSION=0 CONFIG_CLANG_VERSION=160006
  CONFIG_FTRACE_MCOUNT_USE_CC= CONFIG_CC_IMPLICIT_FALLTHROUGH=)

@test "clang answers the tricky questions as gcc does" {
  kfeat 0 configure --with-linux "$K61" --probes "$CASES/tricky.toml" CC=clang-16 "${AS_CLANG[@]}"
  assert_table "$CASES/tricky.tsv" 6.1
  kfeat 0 configure --with-linux "$K612" --probes "$CASES/tricky.toml" LLVM=-16 CC=clang-16 "${AS_CLANG[@]}" \
    KCFLAGS="-ferror-limit=1 -fcolor-diagnostics -fdiagnostics-format=msvc"
  assert_table "$CASES/tricky.tsv" 6.12
}

@test "the exported script reads clang's messages as kfeat does" {
  cat >pack.toml <<'EOF'
ARITY.arity = "snprintf"
TOO_FEW = { function = "pr_info", args = 0 }
BIT_FIELD = { type = "struct kobject", member = "state_in_sysfs", signature = "unsigned int" }
DROPS_CONST.code = "const char *c = 0; char *p = c; return *p;"
EOF
  export_packs ./pack.toml
  mkdir bin
  ln -s "$(type -P clang-16)" bin
  MORE_PATH=$PWD/bin assert_same_outputs --with-linux "$K61" "${AS_CLANG[@]}"
  assert_answers ARITY=3 TOO_FEW=no BIT_FIELD=yes DROPS_CONST=no
}

@test "the reference engine agrees under clang" {
  cat >pack.toml <<'EOF'
[BUILTIN]
function = "strlcpy"
[ARITY]
arity = "kasprintf"
[DROPS_CONST]
code = "const char *c = 0; char *p = c; return *p;"
[RETURNS_NOTHING]
code = "return;"
EOF
  for engine in fast kbuild; do
    kfeat 0 configure --with-linux "$K612" --probes ./pack.toml --engine "$engine" CC=clang-16 "${AS_CLANG[@]}"
    assert_answers BUILTIN=no ARITY=2 DROPS_CONST=no RETURNS_NOTHING=yes
  done
}

@test "it agrees on a random pack too" {
  assert_engines_agree 12 --with-linux "$K612" CC=clang-16 "${AS_CLANG[@]}"
}

@test "clang on a kernel configured for gcc is broken, and both compilers are named" {
  kfeat 3 configure --with-linux "$K61" CC=clang-16
  assert_has "$stderr" "clang: error:" "built with: gcc-12" "configured for gcc"
}

@test "a kernel configured for clang gets clang unasked, and so does the example's plain make" {
  mkdir tree
  ln -s "$K61"/{.config,Makefile,Module.symvers,arch,scripts,tools} tree/
  touch tree/.kernelvariables
  cp -r "$K61/include" tree
  sed -i -E '/CONFIG_(CC_IS_GCC|GCC_VERSION|FTRACE_MCOUNT_USE_CC|CC_IMPLICIT_FALLTHROUGH|INIT_STACK_ALL_ZERO)[= ]/d' \
    tree/include/{config/auto.conf,generated/autoconf.h}
  printf '%s\n' CONFIG_CC_IS_CLANG=y CONFIG_CLANG_VERSION=160006 >>tree/include/config/auto.conf
  printf '#define %s\n' 'CONFIG_CC_IS_CLANG 1' 'CONFIG_CLANG_VERSION 160006' >>tree/include/generated/autoconf.h
  copy_lnd .
  make_lnd KDIR="$PWD/tree"
  assert_has "$output" "clang version 16" 'build with  CC=clang-16'
  assert_answers HAVE_RDMA_CREATE_ID_5ARG=yes
  assert_has "$(readelf -p .comment lnd.ko)" 'clang version 16'
}

@test "an older gcc answers the tricky questions alike" {
  kfeat 0 configure --with-linux "$K61" --probes "$CASES/tricky.toml" CC=gcc-11 CONFIG_INIT_STACK_ALL_ZERO=
  assert_table "$CASES/tricky.tsv" 6.1
}

@test "clang finds the same drift in a source, on either side" {
  local driver=$CASES/drift/driver
  kfeat 1 diff "$K61" "$K612" CC=clang-16 "${AS_CLANG[@]}" --probes "$driver/pack.toml" --source "$driver" --json
  assert_drift "$driver"
  kfeat 1 diff "$K61" "$K612" --new-make CC=clang-16 "${AS_CLANG[@]/#/--new-make=}" \
    --probes "$driver/pack.toml" --source "$driver" --json
  assert_drift "$driver"
}

@test "port reads clang's messages as it does gcc's" {
  cp -r "$CASES/port" drv
  kfeat 0 port drv "$K61" "$K612" CC=clang-16 "${AS_CLANG[@]}" -o out --json
  [ "$(jq -r '.probes | keys | join(" ")' <<<"$output")" = \
    'HAVE_CLASS_CREATE_1ARG HAVE_CLASS_DEVNODE_CONST HAVE_LINUX_UNALIGNED_H HAVE_NO_LLSEEK HAVE_VM_FLAGS_SET' ]
}
