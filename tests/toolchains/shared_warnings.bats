#!/usr/bin/env bats
# Probes that warnings decide, in a file with neighbours that could hide or cause one.
# shellcheck disable=SC2154  # bats sets stderr

load ../cli/lib/common
load ../cli/lib/packs

# both_compilers_answer ANSWER...: ./pack.toml has those answers in both engines, under gcc and clang.
both_compilers_answer() {
  local cc engine
  for cc in gcc clang-16; do
    for engine in fast kbuild; do
      kfeat 0 configure --probes pack.toml --no-cache -j 1 --engine "$engine" CC="$cc"
      assert_answers "$@"
    done
  done
}

@test "a neighbour that uses a header's static does not spare a probe the warning that it is unused" {
  echo 'static int helper(void) { return 1; }' >function.h
  echo 'static int counter;' >variable.h
  user_pack 'cflags = ["-I.", "-Wall"]' 'werror = true' 'header-errors = "no"' \
    'CALLS = { code = "return helper();", includes = "function.h" }' \
    'CALLS_NOT = { code = "return 1;", includes = "function.h" }' \
    'READS = { code = "return counter;", includes = "variable.h" }' \
    'READS_NOT = { code = "return 1;", includes = "variable.h" }' \
    'FUNCTION = { function = "helper", includes = "function.h" }' \
    'TYPE = { type = "FILE", includes = "function.h" }'
  both_compilers_answer CALLS=yes CALLS_NOT=no READS=yes FUNCTION=no TYPE=no
  # Only gcc warns of a header's variable.
  kfeat 0 configure --probes pack.toml CC=gcc
  assert_answers READS_NOT=no
}

@test "headers that only compile beside a probe are broken for the probe that does not use them" {
  echo 'static int helper(void) { return 1; }' >function.h
  user_pack 'cflags = ["-I.", "-Wall"]' 'werror = true' \
    'CALLS = { code = "return helper();", includes = "function.h" }' \
    'CALLS_NOT = { code = "return 1;", includes = "function.h" }'
  kfeat 3 configure --probes pack.toml
  assert_has "$stderr" 'CALLS_NOT cannot be asked' helper
}

@test "under werror each probe gets the warnings of its own names, and those that are given once" {
  printf '%s\n' 'int old(void) __attribute__((deprecated));' \
    '#define TWICE(x) ({ int total = (x); total * 2; })' >api.h
  user_pack 'cflags = ["-I.", "-Wall", "-O2"]' 'werror = true' \
    'USED = { prelude = "static int get(void) { return 1; }", code = "return get();" }' \
    'UNUSED = { prelude = "static int get(void) { return 1; }", code = "" }' \
    'READ = { prelude = "static int count;", code = "return count;" }' \
    'UNREAD = { prelude = "static int count;", code = "" }' \
    'MAIN = { prelude = "int main;", code = "" }' \
    'BUILTIN = { prelude = "int strlen(int a) { return a; }", code = "" }' \
    'GONE1.code = "gone();"' 'GONE2.code = "gone(); gone();"' \
    'UNSET.code = "int a; return a;"' 'CLEAN.code = "return 1;"' \
    'OLD1 = { code = "return old();", includes = "api.h" }' \
    'OLD2 = { code = "return -old();", includes = "api.h" }' \
    'NEW = { code = "return 1;", includes = "api.h" }' \
    'SHADOW = { prelude = "int total;", code = "return TWICE(1);", includes = "api.h", cflags = "-Wshadow" }' \
    'LIGHT = { prelude = "int sum;", code = "return TWICE(1);", includes = "api.h", cflags = "-Wshadow" }'
  both_compilers_answer USED=yes UNUSED=no READ=yes UNREAD=no MAIN=no BUILTIN=no GONE1=no GONE2=no \
    UNSET=no CLEAN=yes OLD1=no OLD2=no NEW=yes SHADOW=no LIGHT=yes
}

@test "a neighbour that writes to a header's variable does not hide what the optimizer knows of it" {
  printf '%s\n' 'static int slot __attribute__((unused)) = 5;' 'extern int table[2];' >table.h
  user_pack 'cflags = ["-I.", "-Wall", "-O2"]' 'werror = true' \
    'READS = { code = "return table[slot];", includes = "table.h" }' \
    'WRITES = { code = "slot = 0;", includes = "table.h" }'
  kfeat 0 configure --probes pack.toml CC=gcc
  assert_answers READS=no WRITES=yes
}

@test "a warning that only a changed name would cause is nobody's no" {
  user_pack 'cflags = "-Wreserved-identifier"' 'werror = true' \
    'A = { prelude = "int a;", code = "" }' 'B = { prelude = "int b;", code = "" }' \
    'C = { prelude = "int _Reserved;", code = "" }'
  kfeat 0 configure --probes pack.toml CC=clang-16
  assert_answers A=yes B=yes C=no
}
