#!/usr/bin/env bats
# What the fast engine saves, counted in compiles, and the headers that try to mislead it.
# shellcheck disable=SC2154  # bats sets stderr

load lib/common
load lib/tiny
load lib/packs

@test "five programs that must be alone are compiled on one precompiled header, and four are not" {
  # Their own macros keep them from sharing a file.
  seq 4 | sed 's/.*/P& = { prelude = "#undef X&", code = "kfree(NULL);", includes = "linux\/slab.h" }/' >pack.toml
  configure 0 --probes pack.toml --no-cache --verbose
  assert_lacks "$stderr" c-header
  echo 'P5 = { prelude = "#undef X", code = "kfree(NULL, 1);", includes = "linux/slab.h" }' >>pack.toml
  configure 0 --probes pack.toml --no-cache --verbose
  assert_answers P1=yes P4=yes P5=no
  [ "$(grep -c -- '-x c-header' <<<"$stderr")" -eq 1 ]
  # All five start from it, and none is tried again without it.
  [ "$(grep -c -- '-include [^ ]*/kfeat_probe.h ' <<<"$stderr")" -eq 5 ]
  [ "$(grep -c -- ' -c -o .*/kfeat_probe.o ' <<<"$stderr")" -eq 7 ]
}

@test "what the preprocessor's output hides about a function changes no answer" {
  mkdir include
  local name
  for name in plain poisoned renamed spoiled restored; do
    echo "int $name(int a);" >"include/$name.h"
    echo "$name = { arity = '$name', includes = '$name.h' }"
  done >pack.toml
  echo '#pragma GCC  poison poisoned' >>include/poisoned.h
  printf '%s\n' 'int other(int a, int b);' '#define renamed other' >>include/renamed.h
  echo '#define spoiled (1 + 1)' >>include/spoiled.h
  printf '%s\n' '#define restored 1 + 1' '#pragma push_macro("restored")' '#undef restored' \
    '#pragma pop_macro("restored")' >>include/restored.h
  configure 0 --probes pack.toml --no-cache --verbose -o . "KCFLAGS=-I$PWD/include"
  [ "$(grep -c -- ' -c .*/kfeat_probe.i$' <<<"$stderr")" -ge 1 ]
  assert_answers plain=1 poisoned=no renamed=2 spoiled=no restored=no
}

@test "C files share a file, whatever unused macros they begin with" {
  mkdir pack
  local n
  for n in {1..8}; do
    { seq "$n" | sed 's/.*/#define HAVE_EARLIER_& 1/'
      printf '%s\n' '#include <linux/module.h>' "static int number = $n;" 'int main(void);' \
        "int main(void) { return number + $([ "$n" -eq 3 ] && echo gone || echo 1); }" 'MODULE_LICENSE("GPL");'
    } >"pack/P$n.c"
  done
  # One with the failure, and one without.
  [ "$(compiles --probes ./pack)" -eq 2 ]
  assert_answers P1=yes P2=yes P3=no P8=yes
}

@test "headers whose text misleads the prediction change no answer" {
  mkdir include
  cat >include/sly.h <<'END'
#define BITS(n) "not a number"
#define AN_INT __typeof__(({ 1; }))
#define LOOKS_CONSTANT BITS(3)
typedef struct never_defined looks_complete;
typedef int function_type(int a, int b);
function_type looks_like_a_variable;
struct outer { __typeof__(*(struct list_head *)0) inner; unsigned int flag : 1; };
END
  cat >pack.toml <<'END'
includes = ["sly.h"]
CONSTANT.value = "LOOKS_CONSTANT"
COMPLETE.type = "looks_complete"
FUNCTION.arity = "looks_like_a_variable"
MEMBER = { type = "struct outer", member = "inner.next" }
FLAG = { type = "struct outer", member = "flag", signature = "unsigned int" }
INSIDE = { type = "struct outer", member = "flag.x" }
STATEMENT = { function = "looks_like_a_variable", signature = "AN_INT (int, int)" }
END
  local jobs
  for jobs in 1 2; do
    configure 0 --probes pack.toml --no-cache -j "$jobs" KCFLAGS="-I$PWD/include"
    assert_answers CONSTANT=no COMPLETE=no FUNCTION=2 MEMBER=yes FLAG=yes INSIDE=no STATEMENT=yes
  done
}

@test "probes with werror share a file, and only their yeses need a control" {
  { printf '%s\n' 'werror = true' 'header-errors = "no"'
    seq 8 | sed 's/.*/P& = { code = "kfree((void *)&);", includes = "linux\/slab.h" }/'
    echo 'GONE = { code = "gone();", includes = "linux/slab.h" }'
    echo 'ALONE = { code = "gone();", includes = "linux/list.h" }'
  } >pack.toml
  # slab.h with the failure, without it and alone; list.h once; and module.h alone.
  [ "$(compiles --probes pack.toml)" -eq 5 ]
  assert_answers P1=yes P8=yes GONE=no ALONE=no
}

@test "a warning that cflags make an error is not hidden by a neighbour" {
  echo 'static int helper(void) { return 1; }' >helper.h
  printf '%s\n' "cflags = ['-I$PWD', '-Werror=unused-function']" 'header-errors = "no"' 'includes = "helper.h"' \
    'CALLS.code = "return helper();"' 'CALLS_NOT.code = "return 1;"' >pack.toml
  configure 0 --probes pack.toml
  assert_answers CALLS=yes CALLS_NOT=no
}

@test "C files share a file though a module line stands between their includes" {
  mkdir pack include
  local n
  # The line keeps its place: this header compiles only after it.
  echo 'enum { LICENCE_SIZE = sizeof(modinfo_license) };' >include/after.h
  for n in {1..6}; do
    printf '%s\n' '#include <linux/module.h>' 'MODULE_LICENSE("GPL");' '#include <after.h>' \
      'int main(void);' "int main(void) { return $([ "$n" -eq 3 ] && echo gone || echo LICENCE_SIZE + "$n"); }" \
      >"pack/P$n.c"
  done
  [ "$(compiles --probes ./pack KCFLAGS="-I$PWD/include")" -eq 2 ]
  assert_answers P1=yes P3=no P6=yes
  { cat pack/P1.c; echo 'MODULE_LICENSE("GPL");'; } >pack/TWICE.c
  sed '2{N;s/\n/ /}' pack/P1.c >pack/SAME_LINE.c
  configure 0 --probes ./pack KCFLAGS="-I$PWD/include"
  assert_answers P1=yes TWICE=no SAME_LINE=no
}

@test "the temporary folder holds the work on a few lists of includes, however many there are" {
  mkdir include tmp
  local n
  for n in {1..96}; do
    echo "int function$n(void);" >"include/first$((n / 8)).$n.h"
    echo >"include/group$((n / 8)).h"
    echo "P$n = { function = 'function$n', includes = ['group$((n / 8)).h', 'first$((n / 8)).$n.h'] }"
  done >pack.toml
  wrapper cc <<END
find "$PWD/tmp" -name '*.gch' | wc -l >>"$PWD/precompiled"
find "$PWD/tmp" -name 'kfeat_probe.[ich]' | wc -l >>"$PWD/files"
END
  TMPDIR=$PWD/tmp configure 0 --probes pack.toml -j 1 CC="$PWD/cc" KCFLAGS="-I$PWD/include"
  [ "$(answers | grep -c =yes)" -eq 96 ]
  [ "$(sort -n precompiled | tail -1)" -ge 1 ]
  [ "$(sort -n precompiled | tail -1)" -le 4 ]
  [ "$(sort -n files | tail -1)" -le 64 ]
}
