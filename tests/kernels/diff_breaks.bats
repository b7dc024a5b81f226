#!/usr/bin/env bats
# diff --source as a gate: which changes between real kernels break, and --kbuild.
# shellcheck disable=SC2154,SC2016  # bats sets stderr; the $(...) are for make

load ../cli/lib/common
load ../cli/lib/ofed
load ../cli/lib/drift

setup() {
  common_setup
  mkdir src
  SIDES=("$K61" "$K612" --probes "$CASES/drift/driver/pack.toml" --source src)
}

@test "a probe that differs, or a change that still compiles, passes the gate and fails the default" {
  write a.c '#include <linux/sysctl.h>' 'struct ctl_table t = { .proc_handler = proc_dointvec };'
  kfeat 0 diff "${SIDES[@]}" --fail-on breaks --json
  [ "$(changes)" = "proc_dointvec=false struct ctl_table.proc_handler=false" ]
  [ "$(jq -c '[.breaks, .link_checked, (.probes | length)]' <<<"$output")" = '[false,true,1]' ]
  kfeat 1 diff "${SIDES[@]}"
  assert_has "$output" "it still compiles" "The source compiles and links on the new side" \
    "its type, proc_handler *, changed from int (*)(struct ctl_table *," "to int (*)(const struct ctl_table *,"
}

@test "each error is tied to the change that causes it, not to a harmless one on its line" {
  write a.c '#include <linux/platform_device.h>' '#include <linux/sysctl.h>' \
    'static int bye(struct platform_device *p) { return 0; }' \
    'struct platform_driver d = { .remove = bye };' \
    '#define COPY(to) strlcpy(to, "a", 2)' \
    'void *f(char *s) { COPY(s); return proc_dointvec; }'
  kfeat 1 diff "${SIDES[@]}" --fail-on breaks --json
  [ "$(changes)" = "strlcpy=true struct platform_driver.remove=true proc_dointvec=false" ]
  [ "$(jq -c '.source[0].errors[0] | [.file, .line, .expanded_at]' <<<"$output")" = '["src/a.c",6,["src/a.c:7"]]' ]
  [ "$(places '.source[1].errors')" = src/a.c:5 ]
  [ -z "$(places .other_errors)" ]
}

@test "an error that no change explains is listed, from the optimizer or behind a missing header" {
  write a.c '#include <linux/version.h>' 'void f(void) { BUILD_BUG_ON(LINUX_VERSION_CODE > 0x060200); }'
  write b.c '#include <linux/version.h>' '#include <asm/unaligned.h>' '#if LINUX_VERSION_CODE > 0x060200' \
    'int g(void) { return typo; }' '#endif'
  kfeat 1 diff "${SIDES[@]}" --fail-on breaks --json
  [ "$(changes)" = "asm/unaligned.h=true" ]
  [ "$(jq -r '[.other_errors[] | .expanded_at[-1] // "\(.file):\(.line)"] | unique | join(" ")' <<<"$output")" = "src/a.c:3 src/b.c:5" ]
}

@test "a warning breaks only where the build makes it an error" {
  write a.c 'int no_prototype(void) { return 0; }' 'MODULE_LICENSE("GPL");'
  kfeat 0 diff "${SIDES[@]}" --fail-on breaks
  printf '%s\n' 'obj-m := a.o' 'ccflags-y := -Werror' >src/Kbuild
  kfeat 1 diff "${SIDES[@]}" --fail-on breaks --kbuild --markdown
  assert_has "$output" "src/a.c:2: error: no previous prototype" "0 breaking changes, and 1 other error"
}

@test "an import breaks the link, even one that the source never spells" {
  make_ofed old "$K61"
  make_ofed new "$K61"
  printf '%s\n' 'int demo_inner(void);' 'static inline int demo_outer(void) { return demo_inner(); }' |
    tee old/include/rdma/demo.h >new/include/rdma/demo.h
  ofed_export old demo_inner
  ofed_export new demo_inner EXPORT_SYMBOL DEMO
  write a.c '#include <rdma/demo.h>' 'int elsewhere(void);' 'int f(void) { return demo_outer() + elsewhere(); }'
  local sides=("$K61" "$K61" --old-o2ib ./old --new-o2ib ./new "${SIDES[@]:2}" --fail-on breaks)
  kfeat 1 diff "${sides[@]}"
  assert_has "$output" "src/a.c: does not link: demo_inner needs MODULE_IMPORT_NS(DEMO)"
  assert_has "$stderr" "taken to come from outside src: elsewhere"
  kfeat 0 diff "${sides[@]}" --no-symvers
  assert_has "$output" "its link was not checked"

  # The whole module is known from its Kbuild file, so nothing may come from nowhere.
  echo 'MODULE_IMPORT_NS(DEMO); MODULE_LICENSE("GPL");' >>src/a.c
  echo 'obj-m := a.o' >src/Kbuild
  kfeat 3 diff "${sides[@]}" --kbuild
  assert_has "$stderr" '"elsewhere" [src/a.ko] undefined' KBUILD_EXTRA_SYMBOLS
  printf '0x1\telsewhere\tother\tEXPORT_SYMBOL\t\n' >other.symvers
  kfeat 0 diff "${sides[@]}" --kbuild "KBUILD_EXTRA_SYMBOLS=$PWD/other.symvers"
}

@test "--kbuild takes each side's files and flags from the Kbuild file, and writes nothing there" {
  mkdir common
  echo '#define COMMON 1' >common/common.h
  write main.c '#include "common.h"' '#include "made.h"' 'int part(void), assembled(void);' \
    'int f(void) { return part() + assembled() + COMMON + MADE + sizeof(TEXT); }' 'MODULE_LICENSE("GPL");'
  write sub/old.c 'int part(void) { char s[2]; return strlcpy(s, "a", ONLY_OLD); }'
  write sub/new.c '#include "kfeat_config.h"' '#ifdef HAVE_VM_FLAGS_SET' 'int part(void) { return 0; }' '#endif'
  write tool.c '#include <stdio.h>'
  printf '%s\n' '.globl assembled' 'assembled: .long 0' >src/asm.S
  echo '#error stale' >src/sub/kfeat_config.h
  printf '%s\n' 'include $(src)/kfeat.mk' 'obj-$(CONFIG_DEMO) := demo.o' 'OBJECT_FILES_NON_STANDARD := y' \
    'demo-y := main.o asm.o $(if $(HAVE_VM_FLAGS_SET),sub/new.o,sub/old.o)' \
    "ccflags-y := -I\$(src)/../common -DTEXT='\"a b\"'" 'CFLAGS_sub/old.o := -DONLY_OLD=2' \
    '$(obj)/main.o: $(obj)/made.h' '$(obj)/made.h: ; echo "#define MADE 1" >$@' >src/Kbuild
  before=$(find src common -printf '%p %T@\n')
  kfeat 0 diff "${SIDES[@]}" --kbuild --fail-on breaks CONFIG_DEMO=m --json
  [ "$(jq -c '[.source, .other_errors, .old_errors]' <<<"$output")" = '[[],[],[]]' ]
  [ "$(find src common -printf '%p %T@\n')" = "$before" ]
  kfeat 2 diff "${SIDES[@]}" --kbuild
  assert_has "$stderr" "puts no C file into a module" CONFIG_NAME=m
}

@test "--kbuild names the user's own files, in a folder whose name make cannot carry" {
  write a.c 'void f(char *s) { strlcpy(s, "a", 2); }' 'MODULE_LICENSE("GPL");'
  echo 'obj-m := a.o' >src/Makefile
  mv src "my driver"
  kfeat 1 diff "${SIDES[@]:0:4}" --source "my driver" --kbuild --fail-on breaks --json
  [ "$(places '.source[0].errors') $(jq -r '.source[0].uses[0]' <<<"$output")" = "my driver/a.c:2 my driver/a.c:2" ]
}

@test "a Kbuild file that refuses the new side breaks, and one that refuses the old side is exit 3" {
  write a.c 'MODULE_LICENSE("GPL");'
  printf '%s\n' 'obj-m := a.o' 'ifeq ($(PATCHLEVEL),12)' '$(error too new)' 'endif' >src/Kbuild
  kfeat 1 diff "${SIDES[@]}" --kbuild --fail-on breaks
  assert_has "$output" "src/Kbuild:3: *** too new"
  kfeat 3 diff "$K612" "$K61" "${SIDES[@]:2}" --kbuild
  assert_has "$stderr" "does not build on $R612" "too new"
}
