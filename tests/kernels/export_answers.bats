#!/usr/bin/env bats
# The exported script writes what kfeat writes. tests/trees/export.bats has the built-in packs.
# shellcheck disable=SC2154  # bats sets output and stderr

load ../cli/lib/common
load ../cli/lib/export

@test "the script gives kfeat's outputs for the traps on 6.12" {
  export_packs "$CASES/traps.toml"
  assert_same_outputs --with-linux "$K612"
  assert_table "$CASES/traps.tsv" 6.12
}

@test "the script gives kfeat's outputs for every key that changes how a probe is decided" {
  mkdir include
  printf '%s\n' '#pragma GCC diagnostic ignored "-Wimplicit-function-declaration"' \
    'static inline int quiet(void) { return undeclared(); }' >include/silencing.h
  printf '%s\n' '#pragma pack(1)' 'struct pair { char c; int i; };' 'int by_value(struct pair, ...);' \
    '#define pick(a, ...) chosen_##__VA_ARGS__(a)' '#define gap(a, ...) by_value(a, __VA_ARGS__)' >include/packing.h
  echo 'not C' >include/broken.h
  # A C file has no linux/module.h, and so compiles at once.
  printf '%s\n' '#include <silencing.h>' 'int f(void);' 'int f(void) { return undeclared(); }' >silenced.c
  printf '%s\n' '#if !defined(STRICT) && defined(KERNELS) && SIZE == 5' 'int fine;' '#else' '#error' '#endif' >seeing.c
  printf '%s\n' 'int f(const int *p);' 'int f(const int *p) { int unused, *q = p; return *q; }' >warning.c
  printf '%s\n' '#define FIRST 1' '#include <broken.h>' >defining.c
  printf '%s\n' 'int dma_buf_get(void), f(void);' 'int f(void) { return dma_buf_get(); }' >linking.c
  cat >pack.toml <<END
cflags = "-I$PWD/include"
SILENCED.source = "silenced.c"
OURS.source = "warning.c"
STRICT = { source = "warning.c", werror = true }
KERNELS = { source = "warning.c", werror = "kernel" }
EXCUSED = { source = "warning.c", werror = true, cflags = "-Wno-error" }
SEEING = { source = "seeing.c", sees = ["STRICT", "KERNELS", "SIZE"] }
DEFINING = { source = "defining.c", header-errors = "no" }
UNUSABLE = { header = "linux/list.h", includes = "broken.h", header-errors = "no" }
LINKS = { source = "linking.c", link = true }
LINKS_FREELY = { source = "linking.c", link = true, gpl = false }
SIZE = { value = "sizeof(struct pair)", includes = "packing.h" }
TWICE = { value = "2*SIZE", sees = "SIZE", includes = "packing.h" }
BY_VALUE = { arity = "by_value", includes = "packing.h" }
NO_CHOICE = { function = "pick", args = 2, includes = "packing.h" }
GAP = { function = "gap", args = 1, includes = "packing.h" }
BARE = { code = "(void)THIS_MODULE;", bare = true }
PARSED = { code = "BUILD_BUG();", emit = false }
HIDDEN = { kconfig = "SMP", private = true, not = true }
SKIPPED = { kconfig = "SMP", requires = "HIDDEN" }
UNDECIDED.any = ["!SKIPPED", "HIDDEN"]
BLIND = { kconfig = "SMP", sees = "SKIPPED" }
END
  export_packs ./pack.toml
  SCRIPT_SHELL=busybox assert_same_outputs --with-linux "$K61"
  assert_answers SILENCED=no OURS=no STRICT=no KERNELS=yes EXCUSED=yes SEEING=yes DEFINING=no UNUSABLE=no \
    LINKS=yes LINKS_FREELY=no SIZE=5 TWICE=10 BY_VALUE=1 NO_CHOICE=no GAP=no \
    BARE=no PARSED=yes UNDECIDED=skipped
  grep -qF 'MODULE_IMPORT_NS(DMA_BUF)' ours/kfeat_config.h
}
