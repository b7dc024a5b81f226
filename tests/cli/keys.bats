#!/usr/bin/env bats
# The keys that other projects' probes need: werror, cflags, header-errors, sees, not and private.
# shellcheck disable=SC2154  # bats sets output and stderr

load lib/common
load lib/tiny
load lib/packs

@test "the header carries a yes's define, even a private one's" {
  user_pack 'A = { function = "puts", private = true, define = "#define SAY(x) puts(x)" }' \
    'B = { all = "!A", private = true, define = "#define SAY(x) 0" }'
  kfeat 0 configure --probes pack.toml
  [ "$(gcc -E -dM -undef kfeat_config.h | grep -v ' _\|KFEAT')" = '#define SAY(x) puts(x)' ]
}

@test "a -Werror in KCFLAGS decides nothing, and the notice names the key" {
  echo 'UNUSED.code = "int unused;"' >pack.toml
  configure 0 --probes pack.toml KCFLAGS=-Werror
  assert_answers UNUSED=yes
  assert_has "$stderr" KCFLAGS 'werror = true'
}

@test "a no that comes of a missing nested header ends when that header appears" {
  echo '#include <inner.h>' >outer.h
  user_pack 'cflags = "-I."' 'header-errors = "no"' 'A = { code = "", includes = "outer.h" }' \
    'B = { function = "puts", includes = "outer.h" }'
  kfeat 0 configure --probes pack.toml
  assert_answers A=no B=no
  touch inner.h
  kfeat 0 configure --probes pack.toml
  assert_answers A=yes B=yes
}

@test "one run names every broken probe, and the other answers are cached" {
  echo 'not C' | tee one.h >two.h
  user_pack 'cflags = "-I."' 'GOOD.arity = "puts"' 'ONE = { function = "f", includes = "one.h" }' \
    'TWO = { code = "", includes = "two.h" }' 'ALSO = { type = "int", includes = "two.h" }' 'LATER.all = "ONE"'
  kfeat 3 configure --probes pack.toml
  assert_has "$stderr" '3 probes cannot be asked' 'ONE (pack.toml:5)' 'TWO (pack.toml:6)' 'ALSO (pack.toml:7)' header-errors
  [ ! -e kfeat.json ]
  user_pack 'cflags = "-I."' 'GOOD.arity = "puts"'
  kfeat 0 configure --probes pack.toml --verbose
  assert_answers GOOD=1
  assert_lacks "$stderr" kfeat_probe.c
}

@test "a snippet sees the yeses that it asks for, and gets a notice for a name that it only tests" {
  user_pack 'SEEN = { prelude = "#if !defined(YES) || defined(NO) || SIZE != 4\n#error\n#endif", code = "", sees = ["YES", "NO", "SIZE"] }' \
    'YES.function = "puts"' 'NO.function = "gone"' 'SIZE.value = "sizeof(int)"' \
    'SKIPPED = { function = "puts", requires = "NO" }' 'AFTER = { code = "", sees = "SKIPPED" }' \
    'TWICE = { value = "2*SIZE", sees = "SIZE" }' 'DEFINED = { constant = "YES", sees = "YES" }' \
    'BLIND = { prelude = "#ifndef YES\n#error\n#endif", code = "", requires = "YES" }'
  for engine in fast kbuild; do
    kfeat 0 configure --probes pack.toml --engine "$engine"
    assert_answers SEEN=yes AFTER=skipped TWICE=8 DEFINED=yes BLIND=no
  done
  assert_has "$stderr" 'BLIND tests YES' 'sees = ["YES"]'
  assert_lacks "$stderr" 'SEEN tests'
  kfeat 0 explain SEEN --probes pack.toml
  assert_has "$output" '#define SIZE 4' 'sees = YES, NO, SIZE'
  assert_lacks "$output" 'not met'
}

@test "not swaps yes and no, leaves skipped alone, and is refused for a number" {
  user_pack 'not = true' 'THERE.function = "puts"' 'GONE.function = "gone"' 'NO_HEADER = { code = "", includes = "gone.h" }' \
    'SKIPPED = { function = "puts", requires = "THERE" }'
  kfeat 0 configure --probes pack.toml
  assert_answers THERE=no GONE=yes NO_HEADER=yes SKIPPED=skipped
  user_pack 'N = { arity = "puts", not = true }'
  kfeat 2 list --probes pack.toml
  assert_has "$stderr" pack.toml:3: 'gives a number'
}

@test "a private probe is in kfeat.json and in no other output, and audit passes over it" {
  user_pack 'HAVE_HELPER = { function = "puts", private = true }' 'HAVE_PUBLIC.all = "HAVE_HELPER"'
  echo '{{ results | list }}' >names.j2
  kfeat 0 configure --probes pack.toml -o out --template names.j2:names
  assert_lacks "$output" HAVE_HELPER
  jq -e '.results.HAVE_HELPER | .private and .answer == "yes"' out/kfeat.json
  [ "$(grep -l 'HAVE_HELPER[ =:'"'"']' out/*)" = '' ]
  grep -qx '#define HAVE_PUBLIC 1' out/kfeat_config.h
  mkdir source
  echo 'int x = HAVE_PUBLIC;' >source/m.c
  kfeat 0 audit --source source out --json
  jq -e '.unused == []' <<<"$output"
  kfeat 0 list --probes pack.toml --json
  jq -e '.probes.HAVE_HELPER.private' <<<"$output"
}

@test "C given as 'source' is pointed to 'code' and 'prelude'" {
  user_pack 'A.source = "int f(void) { return 0; }"'
  kfeat 2 list --probes pack.toml
  assert_has "$stderr" "'code'" "'prelude'"
}

@test "a link is cached until a library changes, or another comes before it" {
  mkdir first second
  library() { echo "$2" | gcc -shared -fPIC -x c - -o "$1/libfoo.so"; }
  library second 'int foo(void) { return 0; }'
  user_pack 'libs = "-Lfirst -Lsecond -lfoo"' 'FOO = { prelude = "int foo(void);", code = "foo();", link = true }'
  kfeat 0 configure --probes pack.toml
  kfeat 0 configure --probes pack.toml --verbose
  assert_answers FOO=yes
  assert_lacks "$stderr" -lfoo
  library first 'int other;'
  kfeat 0 configure --probes pack.toml
  assert_answers FOO=no
  library first 'int foo(void) { return 1; }'
  kfeat 0 configure --probes pack.toml
  assert_answers FOO=yes
}

@test "a link notices the loss of a library's own library, and a new folder of LIBRARY_PATH" {
  mkdir old own
  echo 'int helper(void) { return 1; }' | gcc -shared -fPIC -x c - -o own/libown.so
  echo 'int helper(void); int foo(void) { return helper(); }' |
    gcc -shared -fPIC -x c - -o old/libfoo.so -Lown -lown -Wl,-rpath,"$PWD/own"
  local probe='FOO = { prelude = "int foo(void);", code = "foo();", link = true }'
  user_pack 'libs = "-lfoo"' "$probe"
  LIBRARY_PATH=$PWD/new:$PWD/old kfeat 0 configure --probes pack.toml
  assert_answers FOO=yes
  mkdir new
  echo 'int other;' | gcc -shared -fPIC -x c - -o new/libfoo.so
  LIBRARY_PATH=$PWD/new:$PWD/old kfeat 0 configure --probes pack.toml
  assert_answers FOO=no
  user_pack 'libs = "-Lold -lfoo"' "$probe"
  kfeat 0 configure --probes pack.toml
  assert_answers FOO=yes
  rm own/libown.so
  kfeat 3 configure --probes pack.toml
  assert_has "$stderr" helper
}
