#!/usr/bin/env bats
# Free-form probes that share a file, or lose their #define lines, answer as they would alone.

load ../cli/lib/common
load lib

@test "what one program declares is neither known to another nor in its way" {
  given 'int taken(int); struct known { int a; }; struct member { int get; };
#define ALIAS taken
#define USE_GET() get()' \
    'A = { prelude = "static int get(void) { return 1; }", code = "return get();" }' \
    'B = { prelude = "static long get = 2;", code = "return get;" }' 'C.code = "return get();"' \
    'D = { prelude = "struct own { int a; };", code = "return sizeof(struct own);" }' \
    'E.code = "return sizeof(struct own);"' \
    'F = { prelude = "static struct later *p;", code = "return !p;" }' \
    'G = { prelude = "static int f(struct later *p) { return !p; }", code = "int (*g)(struct later *) = f; return !g;" }' \
    'H = { prelude = "static int get(void) { return 1; }", code = "return USE_GET();" }' \
    'I = { prelude = "static int get;", code = "return __builtin_offsetof(struct member, get) + get;" }' \
    'J.code = "int inner(long); return 0;"' 'K.code = "return inner(1);"'
  expect A=yes B=yes C=no D=yes E=no F=yes G=no H=yes I=yes J=yes K=no
}

@test "a program's name that the headers have too is still a conflict" {
  given 'int taken(int); struct known { int a; };
#define ALIAS taken' 'PLAIN.code = ""' 'A = { prelude = "static long taken;", code = "" }' \
    'B = { prelude = "static long ALIAS;", code = "" }' 'C = { prelude = "struct known { long b; };", code = "" }' \
    'D = { prelude = "int taken(int x) { return x; }", code = "" }'
  expect PLAIN=yes A=no B=no C=no D=yes
}

@test "a macro at file scope defines no tag for a neighbour" {
  given '#define GROUP(tag) struct tag { int x; } member' \
    'A = { prelude = "struct a { GROUP(inner); };", code = "return sizeof(struct a);" }' \
    'B.code = "return sizeof(struct inner);"' 'C.code = "return 1;"'
  expect A=yes B=no C=yes
}

@test "a name keeps its meaning as a builtin, an attribute, or a macro's argument" {
  given '#define QUOTE(x) #x' \
    'A = { prelude = "unsigned long strlen(const char *); static int n = strlen(\"abc\");", code = "return n;" }' \
    'B = { prelude = "int abc;", code = "char fits[sizeof(QUOTE(abc)) == 4 ? 1 : -1];" }' \
    'C = { prelude = "int abc;", code = "char fits[sizeof(QUOTE(abc)) > 4 ? 1 : -1];" }' \
    'D = { prelude = "struct s { char a; int b; } __attribute__((packed)); struct s packed;", code = "char fits[sizeof(packed) == 5 ? 1 : -1];" }' \
    'E.code = "return 1;"'
  expect A=yes B=yes C=no D=yes E=yes
}

@test "a second caller does not hide what an inlined function refuses" {
  given "void bad(void) __attribute__((error(\"too big\"))); void use(int);
static inline void put(int n) { if (__builtin_constant_p(n) && n > 8) bad(); $(printf 'use(%d); ' {1..40}) }" \
    'A.code = "put(16);"' 'B.code = "put(4);"' 'C.code = "return 1;"'
  sed -i 's/-I\./-I. -O2/' pack.toml
  expect A=no B=yes C=yes
}

@test "under werror, no warning comes or goes with a neighbour or a #define" {
  echo 'int main(void) { }' >main.c
  given '#ifndef QUIET
static int helper(void) { return 0; }
#endif' 'werror = true' 'header-errors = "no"' \
    'A = { cflags = "-Wall", code = "return helper();" }' 'B = { cflags = "-Wall", code = "return 1;" }' \
    'C = { cflags = "-Wall -DQUIET", source = "main.c" }' 'D = { cflags = "-Wall -DQUIET", code = "return 1;" }' \
    'E = { includes = [], prelude = "#define _LP64 1\n#include <string.h>", code = "return 0;" }' \
    'F = { includes = [], cflags = "-Wunused-macros", prelude = "#define OWN 2\n#include <string.h>", code = "return 0;" }'
  NOT_FOR_SCRIPT=y expect A=yes B=no C=yes D=yes E=yes F=no
  script_agrees gcc A=yes B=no C=yes D=yes
}

@test "a leading #define counts if a header tests it, pastes it, or the snippet uses it" {
  printf '%s\n' '#define JOIN(a, b) a##b' '#ifdef TESTED' 'int tested;' '#endif' '#if JOIN(PAS, TED)' \
    'int pasted;' '#endif' '#define LATE() LATE_VALUE' >a.h
  printf '%s\n' 'space = "user"' 'cflags = "-I."' >pack.toml
  local n=0 define use
  while read -r define use; do
    n=$((n + 1))
    printf '#define %s 1\n#include <a.h>\nint main(void) { return %s; }\n' "$define" "$use" >"$n.c"
    echo "P$n.source = '$n.c'" >>pack.toml
  done <<'END'
UNUSED 0
UNUSED tested
TESTED tested
OTHER pasted
PASTED pasted
OWN OWN
OTHER OWN
LATE_VALUE LATE()
OTHER LATE()
END
  expect P1=yes P2=no P3=yes P4=no P5=yes P6=yes P7=no P8=yes P9=no
}

@test "a header that needs a leading #define is not broken for a probe that has it" {
  printf '%s\n' '#ifndef API' '#error define API' '#endif' >a.h
  printf '#define API 1\n#include <a.h>\nint main(void) { return gone; }\n' >p.c
  printf '%s\n' 'space = "user"' 'cflags = "-I."' 'P.source = "p.c"' >pack.toml
  expect P=no
}
