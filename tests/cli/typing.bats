#!/usr/bin/env bats
# A question that is malformed as people type it gives the clean answer or exit 2, and never a no.
# shellcheck disable=SC2154  # bats sets output and stderr

load lib/common
load lib/tiny
load lib/packs

NBSP=$'\xc2\xa0'

# refused MESSAGE KEYS: a user-space probe with those keys is refused at its line.
refused() {
  user_pack "A = { $2 }"
  kfeat 2 configure --probes pack.toml
  assert_has "$stderr" pack.toml:3: "$1"
}

@test "a pasted space, dash or quote is refused wherever it would change the question" {
  local keys
  for keys in "header = 'stdio.h$NBSP'" "function = 'puts$NBSP'" "value = 'EOF$NBSP+ 3'" \
    "function = 'abs', includes = 'stdlib.h$NBSP'" "function = 'puts', signature = 'int$NBSP(const char *)'" \
    $'code = "puts(\xe2\x80\x9cx\xe2\x80\x9d);"' $'value = "\xe2\x88\x921"' $'code = "puts\xe2\x80\x8b(0);"' \
    "code = '', prelude = '#include <stdlib.h$NBSP>'" "value = 1, cflags = '-DA$NBSP-DB'"; do
    refused 'stray character' "$keys"
  done
  printf 'int a;\nint%sb;\n' "$NBSP" >B.c
  kfeat 2 list --probes B.c
  assert_has "$stderr" B.c:2: "after 'int'"
}

@test "such characters are left alone in comments, literals and messages, and so are letters" {
  user_pack "A.code = 'puts(\"a${NBSP}b\"); /* $NBSP */'" $'B.code = "int caf\xc3\xa9;"' \
    "C = { code = '', prelude = '#error a${NBSP}b' }"
  kfeat 0 configure --probes pack.toml
  assert_answers A=yes B=yes C=no
}

@test "a signature may be a declaration copied from its header" {
  user_pack 'A = { function = "puts", signature = "extern int puts(const char *s)" }' \
    'B = { function = "puts", signature = "long puts(const char *s)" }' \
    'C = { type = "FILE", member = "_fileno", signature = "int _fileno" }' \
    'D = { function = "stat", includes = "sys/stat.h", signature = "int stat(const char *, struct stat *stat)" }'
  kfeat 0 configure --probes pack.toml
  assert_answers A=yes B=no C=yes D=yes
  refused "leave out the name 'fputs'" "function = 'puts', signature = 'int fputs(const char *)'"
}

@test "stray punctuation is refused" {
  refused 'middle of an expression' "value = 'EOF,'"
  refused "a header's name" "header = 'stdio.h;'"
}

@test "a name in the wrong letter case is refused, and the right one named" {
  refused 'did you mean <stdio.h>' "header = 'STDIO.H'"
  refused 'did you mean <stdlib.h>' "function = 'abs', includes = 'Stdlib.h'"
  refused 'letter case' "modalias = 'pci:v000015b3d00001017sv*'"
  echo 'A.kconfig = "config_smp"' >pack.toml
  configure 2 --probes pack.toml
  assert_has "$stderr" pack.toml:1: 'did you mean CONFIG_SMP'
}

@test "no file of a pack's folder is dropped in silence" {
  mkdir -p pack/more
  echo 'A.value = 1' | tee pack/{A.TOML,b.toml.txt} >pack/more/c.toml
  touch pack/{B.C,local.h,README.md}
  kfeat 0 list --probes ./pack --json
  [ "$(jq -c '.probes | keys' <<<"$output")" = '["A","B"]' ]
  assert_has "$stderr" 'b.toml.txt is not read' 'more is not read'
  assert_lacks "$stderr" local.h README
}

@test "two packs' probes of one name are one only if their local headers agree" {
  mkdir a b
  echo "X = { space = 'user', prelude = '#include \"local.h\"', code = 'return LEVEL;' }" | tee a/p.toml >b/p.toml
  echo '#include "deep.h"' | tee a/local.h >b/local.h
  echo '#define LEVEL 1' | tee a/deep.h >b/deep.h
  kfeat 0 list --probes a/p.toml --probes b/p.toml
  echo '#define OTHER 1' >b/deep.h
  kfeat 2 list --probes a/p.toml --probes b/p.toml
  assert_has "$stderr" 'X is already defined differently'
}

@test "a TMPDIR that the tools cannot take is passed over" {
  small_pack
  mkdir a,b
  TMPDIR=$PWD/a,b configure 0 --probes small.toml --no-cache
  assert_answers HAVE_LIST=yes HAVE_NOTHING=no
}

@test "a tree whose path is not UTF-8 is refused, since no output could name it" {
  local tree=$'caf\xe9'
  mkdir "$tree"
  ln -s "$KOLD"/{.config,.kernelvariables,Makefile,Module.symvers,arch,include,scripts,tools} "$tree"
  echo 'A.kconfig = "SMP"' >pack.toml
  kfeat 2 configure --with-linux "./$tree" --probes pack.toml
  assert_has "$stderr" 'is not UTF-8'
  [ ! -e kfeat.json ]
}

@test "the limit on a chain of requirements holds in either order" {
  { echo 'P0.value = 1'; seq 1000 | awk '{ print "P" $1 ".all = \"P" $1 - 1 "\"" }'; } >up.toml
  tac up.toml >down.toml
  for pack in up down; do
    kfeat 2 list --probes "$pack.toml"
    assert_has "$stderr" 'limit of 1000'
    grep -v '^P1000' "$pack.toml" >shorter.toml
    kfeat 0 list --probes shorter.toml
  done
}
