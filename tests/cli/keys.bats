#!/usr/bin/env bats
# The keys that other projects' probes need: werror, cflags, header-errors, sees, not and private.
# shellcheck disable=SC2154  # bats sets output and stderr

load lib/common
load lib/packs

@test "with werror every warning decides, as it does for Kbuild, and cflags come after the kernel's" {
  mkdir include
  echo '#define LEVEL 7' >include/level.h
  cat >pack.toml <<END
includes = ["linux/workqueue.h"]
PLAIN.code = "flush_workqueue(system_long_wq);"
STRICT = { code = "flush_workqueue(system_long_wq);", werror = true }
CLEAN = { code = "flush_work(NULL);", werror = true }
PROTOTYPE = { prelude = "int old();", code = "", werror = true }
ARITY = { arity = "flush_work", werror = true }
EXCUSED = { code = "int unused;", werror = true, cflags = "-Wno-error=unused-variable -I$PWD/include" }
FOUND = { value = "LEVEL", includes = "level.h", werror = true, cflags = "-Wno-error=unused-variable -I$PWD/include" }
PROMOTED = { code = "int unused;", cflags = ["-Werror=unused-variable"] }
END
  for engine in fast kbuild; do
    configure 0 --probes pack.toml --engine "$engine"
    assert_answers PLAIN=yes STRICT=no CLEAN=yes PROTOTYPE=no ARITY=1 EXCUSED=yes FOUND=7 PROMOTED=no
  done
  kfeat 0 explain STRICT --probes pack.toml --with-linux "$K61" --json
  jq -e '.keys == ["werror = true"] and (.diagnostic | test("system-wide"))' <<<"$output"
  run -1 sh -c "$(jq -r .command <<<"$output")"
}

@test "werror = kernel leaves the decision to the kernel's flags, and emit = false to the parser" {
  cat >pack.toml <<'END'
OURS.code = "const int a = 0; int *p = &a; return *p;"
THEIRS = { code = "const int a = 0; int *p = &a; return *p;", werror = "kernel" }
PROTOTYPE = { prelude = "int old();", code = "", werror = "kernel" }
EMITTED.code = "BUILD_BUG();"
PARSED = { code = "BUILD_BUG();", emit = false }
WRONG = { code = "gone();", emit = false, werror = true }
CLEAN = { code = "", emit = false, werror = true }
END
  configure 0 --probes pack.toml
  assert_answers OURS=no THEIRS=yes PROTOTYPE=no EMITTED=no PARSED=yes WRONG=no CLEAN=yes
  kfeat 0 list --probes pack.toml --verbose
  assert_has "$output" 'werror = "kernel"' 'emit = false'
  echo 'BOTH = { code = "", emit = false, link = true }' >pack.toml
  kfeat 2 list --probes pack.toml
  assert_has "$stderr" pack.toml:1 "'link'"
}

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

@test "header-errors makes a header that does not stand alone a no, but no fault of linux/module.h" {
  printf '%s\n' 'header-errors = "no"' 'includes = "linux/fileattr.h"' 'TYPE.type = "struct fileattr"' \
    'CODE.code = ""' 'FUNCTION.function = "kfree"' 'THERE.header = "linux/fileattr.h"' \
    'USABLE = { header = "linux/fileattr.h", includes = "linux/fileattr.h" }' >pack.toml
  for engine in fast kbuild; do
    configure 0 --probes pack.toml --engine "$engine"
    assert_answers TYPE=no CODE=no FUNCTION=no THERE=yes USABLE=no
  done
  # shellcheck disable=SC2016  # the wrapper expands it
  wrapper cc <<<'for source; do :; done
if grep -qs linux/module.h -- "$source"; then echo "linux/module.h:1:1: error: damaged" >&2; exit 1; fi'
  configure 3 --probes pack.toml CC="$PWD/cc"
  assert_has "$stderr" damaged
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
