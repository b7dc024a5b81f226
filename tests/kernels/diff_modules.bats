#!/usr/bin/env bats
# diff --kbuild on folders that are more than a list of C files.
# shellcheck disable=SC2154,SC2016  # bats sets stderr; the $(...) are for make

load ../cli/lib/common
load ../cli/lib/drift

GPL='MODULE_LICENSE("GPL");'
# Linux 6.12 has no strlcpy. A source that declares it compiles there, and does not link.
CALL='size_t strlcpy(char *, const char *, size_t); size_t f(char *s) { return strlcpy(s, s + 2, 2); }'

setup() {
  common_setup
  mkdir src
}

kbuild() { printf '%s\n' "$@" >src/Kbuild; }

# gate STATUS [VAR=value]...
gate() {
  kfeat "$1" diff "$K61" "$K612" --probes "$CASES/drift/driver/pack.toml" --source src --kbuild \
    --fail-on breaks --json "${@:2}"
}

other_errors() { jq -r '.other_errors[] | "\(.file): \(.message)"' <<<"$output"; }

@test "a rule that fails as make itself does, with 2, breaks the build" {
  write sub/a.c "$GPL"
  echo 'obj-m := a.o' >src/sub/Kbuild
  write b.c "$GPL"
  kbuild 'obj-m := sub/ b.o' '$(obj)/b.o: $(obj)/made.h' \
    '$(obj)/made.h: ; grep -c define $(srctree)/include/asm-generic/unaligned.h >$@'
  gate 1
  assert_has "$(other_errors)" "src/made.h] Error 2"
}

@test "a C file that waits for another's object is checked" {
  write a.c 'int first = 1;' "$GPL"
  write b.c '#include "made.h"' 'int f(char *s) { return first + strlcpy(s, "a", 2); }'
  kbuild 'obj-m := m.o' 'm-y := a.o b.o' '$(obj)/b.o: $(obj)/made.h' \
    '$(obj)/made.h: $(obj)/a.o ; $(NM) $< | sed -n "s/.* D \(.*\)/extern int \1;/p" >$@'
  touch src/b.o
  gate 1
  [ "$(changes) $(places '.source[0].errors') $(other_errors)" = "strlcpy=true src/b.c:3 " ]
}

@test "each module links from its own objects, assembled ones too, and from no leftover" {
  write a.c '#include <linux/version.h>' '#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 8, 0)' \
    'size_t strlcpy(char *d, const char *s, size_t n) { return 0; }' '#endif' "$GPL"
  write b.c "$CALL" "$GPL"
  write c.c "$GPL"
  printf '%s\n' '.data' '.quad strlcpy' >src/table.S
  echo 'int strlcpy;' | gcc -c -x c -o src/leftover.o -
  kbuild 'obj-m := a.o b.o m.o' 'm-y := c.o table.o'
  gate 1
  assert_has "$(other_errors)" '"strlcpy" [src/b.ko] undefined' '"strlcpy" [src/m.ko] undefined'
  assert_lacks "$(other_errors)" a.ko
}

@test "an archive gives a module only the objects that it needs" {
  write a.c 'int wanted(void);' 'int g(void) { return wanted(); }' "$GPL"
  write wanted.c 'int wanted(void) { return 1; }'
  write spare.c "$CALL"
  kbuild 'obj-m := m.o' 'm-y := a.o lib.a' 'lib-y := wanted.o spare.o'
  gate 0
  echo 'size_t f(char *); size_t h(char *s) { return f(s); }' >>src/a.c
  gate 1
  assert_has "$(other_errors)" 'src/spare.c: ERROR: modpost: "strlcpy" [src/m.ko] undefined'
}

@test "a shared object has each module's terms, and so have the exports of a module beside it" {
  write core.c 'int in_space, for_gpl;' 'EXPORT_SYMBOL_NS(in_space, CORE);' 'EXPORT_SYMBOL_GPL(for_gpl);' "$GPL"
  write shared.c 'extern int in_space, for_gpl;' 'int f(void) { return in_space + for_gpl; }'
  write a.c 'MODULE_IMPORT_NS(CORE);' "$GPL"
  cp src/a.c src/b.c
  kbuild 'obj-m := core.o x.o y.o' 'x-y := a.o shared.o' 'y-y := b.o shared.o'
  gate 0
  write b.c '#include <linux/version.h>' '#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 8, 0)' \
    'MODULE_IMPORT_NS(CORE);' "$GPL" '#else' 'MODULE_LICENSE("Proprietary");' '#endif'
  gate 1
  assert_has "$(other_errors)" in_space "Add MODULE_IMPORT_NS(CORE)" "y.ko uses GPL-only symbol 'for_gpl'"
}

@test "the top folder's KBUILD_EXTRA_SYMBOLS has namespaces, and KBUILD_MODPOST_WARN does without it" {
  write sub/a.c 'int elsewhere(void);' 'int f(void) { return elsewhere(); }' "$GPL"
  echo 'obj-m := a.o' >src/sub/Kbuild
  kbuild 'obj-m := sub/'
  gate 0 KBUILD_MODPOST_WARN=1
  printf '0x1\telsewhere\tother\tEXPORT_SYMBOL\t%s\n' '' >src/1.symvers
  printf '0x1\telsewhere\tother\tEXPORT_SYMBOL\t%s\n' OTHER >src/12.symvers
  kbuild 'obj-m := sub/' 'KBUILD_EXTRA_SYMBOLS := $(src)/$(PATCHLEVEL).symvers'
  gate 1
  assert_has "$(other_errors)" "symbol elsewhere" "Add MODULE_IMPORT_NS(OTHER)"
}

@test "a warning that spares included files decides under -Werror" {
  write a.c '#include <linux/version.h>' 'static const int table[] = {1};' \
    '#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 8, 0)' 'const void *p = table;' '#endif' "$GPL"
  kbuild 'obj-m := a.o' 'ccflags-y := -Werror -Wunused-const-variable=1'
  gate 1
  [ "$(places .other_errors)" = src/a.c:3 ]
}

@test "each side makes its own files in a folder beside the module, and the real one stays as it is" {
  write a.c '#include <linux/version.h>' '#include "../common/made.h"' \
    'static_assert(MADE == LINUX_VERSION_PATCHLEVEL);' "$GPL"
  write ../common/c.c 'size_t g(char *s) { return strlcpy(s, "a", 2); }'
  echo '.data' >common/table.S
  echo '#define MADE 0' >common/made.h
  kbuild 'obj-m := m.o' 'm-y := a.o ../common/table.o ../common/c.o' '$(obj)/a.o: $(obj)/../common/made.h' \
    '$(obj)/../common/made.h: FORCE ; echo "#define MADE $(PATCHLEVEL)" >$@'
  before=$(find src common -printf '%p %T@\n')
  gate 1
  [ "$(places .other_errors)" = "$(pwd -P)/common/c.c:2" ]
  [ "$(find src common -printf '%p %T@\n')" = "$before" ]
}

@test "a lost export does not break a file that compiles without importing it" {
  write a.c '#include <linux/version.h>' '#include <asm/timer.h>' 'void f(void) {' \
    'if (LINUX_VERSION_CODE < KERNEL_VERSION(6, 8, 0)) recalibrate_cpu_khz(); }' 'MODULE_LICENSE("Proprietary");'
  write b.c 'size_t g(char *s) { return strlcpy(s, "a", 2); }'
  kbuild 'obj-m := m.o' 'm-y := a.o b.o'
  gate 1
  [ "$(changes)" = "strlcpy=true recalibrate_cpu_khz=false" ]
}

@test "a Kbuild file that sets src breaks since Linux 6.10, and that is named as the cause" {
  write ../code/a.c "$GPL"
  kbuild 'src := $(obj)/../code' 'obj-m := a.o'
  gate 1
  [ "$(changes) $(jq -r '.source[0].uses[0]' <<<"$output") $(other_errors)" = "src=true src/Kbuild:1 " ]
}

@test "the linker's and modpost's own lines say why a module that compiles breaks" {
  local newer=('#include <linux/version.h>' '#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 8, 0)')
  write a.c "${newer[@]}" 'int shim = 1;' '#else' "$GPL" '#endif' \
    'int xdp_set_features_flag;' 'EXPORT_SYMBOL(xdp_set_features_flag);'
  kbuild 'obj-m := a.o'
  gate 1
  assert_has "$(other_errors)" "missing MODULE_LICENSE" "exported twice"
  printf '%s\n' "${newer[@]}" 'int shim = 2;' '#endif' >src/b.c
  kbuild 'obj-m := m.o' 'm-y := a.o b.o'
  gate 1
  assert_has "$(other_errors)" "multiple definition of \`shim'"
  assert_lacks "$(other_errors)" "Error 1"
}
