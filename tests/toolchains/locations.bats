#!/usr/bin/env bats
# Text that could hide or fake a diagnostic, and headers that mean something else to the preprocessor
# or a precompiled header than to a compile.
# shellcheck disable=SC2034  # lib.bash reads COMPILERS

load ../cli/lib/common
load lib

@test "a header's warning decides nothing, whatever words the probes hold and however many there are" {
  given 'static inline int *f(const int *p) { return p; }' 'A.code = "return 0; /* include */"' \
    'B = { code = "", prelude = "#define X\n#include <b.h>" }'
  echo 'static inline int *g(const int *p) { return p; }' >b.h
  expect A=yes B=yes
  five '/* include */' >>pack.toml
  expect A=yes B=yes P1=yes
}

@test "#line hides no deciding warning, and a message fakes none" {
  printf '%s\n' '#line 1234 "configure"' 'int g(int *);' 'int f(char *p) { return g(p); }' >lined.c
  printf '%s\n' '#pragma message "\nx.c:1:1: error: none"' '#warning [-Wint-conversion] is fine' >quoted.c
  given '' 'LINED.source = "lined.c"' 'QUOTED.source = "quoted.c"'
  expect LINED=no QUOTED=yes
}

@test "a macro that leaves a call open fails its own 'args' probe only" {
  given "int f(int);
#define BEGIN(a) w1(a
$(seq 4 | sed 's/.*/#define w&(a) f(a)/')" 'args = 1' 'X.function = "BEGIN"' "$(seq 4 | sed 's/.*/W&.function = "w&"/')"
  expect X=no W1=yes W2=yes W3=yes W4=yes
}

@test "what a pasted name or a declaration in a block leads to does not reach other probes" {
  given '#define JOIN(a, b) a##b
#define POISON _Pragma("GCC poison f") 1
int f(int);' 'POISONS.value = "JOIN(POI, SON)"' "$(seq 6 | sed 's/.*/F&.value = "sizeof(f(&))"/')" \
    'EARLY.value = "JOIN(__COUN, TER__) < 4"' 'ALSO.value = "4 > JOIN(__COUN, TER__)"' \
    'A = { type = "struct s", member = "a", signature = "AN_INT" }' \
    'B = { type = "struct s", member = "b", signature = "A_LONG" }'
  printf '%s\n' '#define AN_INT __typeof__(({ int both(void); 1; }))' \
    '#define A_LONG __typeof__(({ long both(void); 1L; }))' 'struct s { int a; long b; };' >>a.h
  expect F1=4 F2=4 F3=4 F4=4 F5=4 F6=4 EARLY=1 ALSO=1 A=yes B=yes
}

@test "a macro that a header saved can be restored by one of many probes" {
  given '#define X 1
#pragma push_macro("X")
#undef X
#define X 2' "A = { prelude = '#pragma pop_macro(\"X\")', code = 'char c[X == 1 ? 1 : -1];' }" "$(five '')"
  expect A=yes
}

@test "a macro that is defined only under #pragma GCC optimize is seen, and so is what it calls" {
  COMPILERS=(gcc)
  given '#pragma GCC optimize("O2")
int f(int);
#ifdef __OPTIMIZE__
#define fast(...) f(__VA_ARGS__)
#else
#define slow(a) f(a)
#endif' 'FAST.function = "fast"' 'SLOW.function = "slow"' 'ONE = { function = "fast", args = 1 }' \
    'TWO = { function = "fast", args = 2 }'
  NOT_FOR_SCRIPT=y expect FAST=yes SLOW=no ONE=yes TWO=no
}

@test "a call that a header made in silence is still undeclared for a probe" {
  local silence
  for silence in 'diagnostic ignored "-Wimplicit-function-declaration"' system_header; do
    given "#pragma GCC $silence
static inline int f(void) { return gone() + late(); }
int late(void);
#define wrap() gone()" 'GONE.code = "gone();"' 'WRAP.code = "wrap();"' 'SIZE.value = "sizeof(gone())"' \
      'LATE.code = "late(); f();"' 'OWN = { prelude = "int gone(void);", code = "gone();" }'
    COMPILERS=(gcc)
    expect GONE=no WRAP=no SIZE=no LATE=yes OWN=yes
  done
  sed -i '1,2d' pack.toml
  kfeat 0 configure --probes pack.toml --with-linux "$K61" KCFLAGS="-I$PWD"
  assert_answers GONE=no WRAP=no LATE=yes OWN=yes
}
