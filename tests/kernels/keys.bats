#!/usr/bin/env bats
# The keys whose answers depend on a real kernel's flags and headers.
# shellcheck disable=SC2154  # bats sets output and stderr

load ../cli/lib/common
load ../cli/lib/packs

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
