#!/usr/bin/env bats
# Headers that could make one probe change another's answer, with gcc and clang and both engines.
# They are asked in user space, where a compile is quick and the engine is the same.
# shellcheck disable=SC2034  # lib.bash reads COMPILERS

load ../cli/lib/common
load lib

@test "a macro that leaves a bracket open fails its own probe only" {
  local opening
  for opening in '(' '({' 'do {' 'struct {' 'f('; do
    given "#define OPEN $opening
struct s { int a; }; int f(int);" 'BAD.value = "OPEN"' "$(seq 8 | sed 's/.*/P&.value = "sizeof(struct s) + &"/')" \
      'MEMBER = { type = "struct s", member = "a", signature = "int" }' 'F.arity = "f"'
    expect BAD=no P1=5 P2=6 P3=7 P4=8 P5=9 P6=10 P7=11 P8=12 MEMBER=yes F=1
  done
}

@test "a macro that leads to a pragma, a counter or an extern does not reach other probes" {
  given '#define POISON _Pragma("GCC poison f") 1
#define BY_WAY_OF POISON
#define NEXT __COUNTER__
#define AN_INT __typeof__(({ extern int both; both; }))
#define A_LONG __typeof__(({ extern long both; both; }))
struct s { int a; long b; }; int f(int);' 'POISONS.value = "BY_WAY_OF"' \
    "$(seq 6 | sed 's/.*/F&.value = "sizeof(f(&))"/')" 'EARLY.value = "NEXT < 4"' 'ALSO.value = "4 > NEXT"' \
    'A = { type = "struct s", member = "a", signature = "AN_INT" }' \
    'B = { type = "struct s", member = "b", signature = "A_LONG" }'
  expect F1=4 F2=4 F3=4 F4=4 F5=4 F6=4 EARLY=1 ALSO=1 A=yes B=yes
}

@test "a pragma that a header leaves in force holds for many free-form probes as for one" {
  given '#pragma pack(1)' "$(five 'struct t { char c; int i; }; _Static_assert(sizeof(struct t) == 5, "");')"
  expect P1=yes P5=yes
}

@test "a header's diagnostic pragmas neither make a warning decide nor excuse a wrong call" {
  given '#pragma GCC diagnostic error "-Wunused-variable"
#pragma GCC diagnostic error "-Wunused-local-typedefs"
#pragma GCC diagnostic error "-Wunused-macros"
#pragma GCC diagnostic ignored "-Wimplicit-function-declaration"
#define m(x) (x)
int f(int);' 'UNUSED.code = "int unused;"' 'F.function = "f"' 'M.function = "m"' \
    'TYPE = { function = "f", signature = "int (int)" }' "$(five 'undeclared();')"
  expect UNUSED=yes F=yes M=yes TYPE=yes P1=no P5=no
}

@test "a name that only a compile sees, and preprocessing does not, is found" {
  COMPILERS=(gcc)
  given '#pragma GCC optimize("O2")
#ifdef __OPTIMIZE__
int fast(void);
#endif' 'FAST.function = "fast"'
  expect FAST=yes
  COMPILERS=('clang-16 -fmodules')
  given '#include <stddef.h>' 'TYPE.type = "max_align_t"'
  NOT_FOR_SCRIPT=y expect TYPE=yes
}

@test "a flag that spoils the shared form of a comparison of types changes no answer" {
  COMPILERS=('gcc -Dstatic=')
  given 'struct s { int a; };' 'SAME = { type = "struct s", member = "a", signature = "int" }' \
    'OTHER = { type = "struct s", member = "a", signature = "long" }'
  expect SAME=yes OTHER=no
}

@test "a macro whose name holds a dollar sign is not taken for a shorter one" {
  # shellcheck disable=SC2016  # it is C
  given '#define m(x) x
#define m$n 1' 'M.arity = "m"'
  expect M=1
}
