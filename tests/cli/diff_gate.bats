#!/usr/bin/env bats
# The gate's real build, on the tiny kernel. Some tests give a copy of it the rules of another Kbuild.
# shellcheck disable=SC2154,SC2016  # bats sets stderr; the $(...) are for make

load lib/common
load lib/tiny
load lib/drift

GPL='MODULE_LICENSE("GPL");'
# The newer kernel has no strlcpy.
CALL='void f(char *s) { strlcpy(s, "a", 2); }'

setup() {
  common_setup
  OLD=$KOLD NEW=$KNEW
  write a.c "$GPL"
  kbuild 'obj-m := a.o'
}

kbuild() { printf '%s\n' "$@" >src/Kbuild; }

# gate STATUS [ARGUMENT]...
gate() { kfeat "$1" diff "$OLD" "$NEW" --source src --fail-on breaks "${@:2}"; }

# Makes both sides the test's own to change: ./old-tiny with ./old-common, and the same for new.
own_trees() {
  OLD=$PWD/old-tiny NEW=$PWD/new-tiny
  tiny_kernel "$OLD" "$ROLD" older
  tiny_kernel "$NEW" "$RNEW" newer
  # Make shows the compiles, as it does with V=1.
  sed -i 's/@$(compile) -c/$(compile) -c/' {old,new}-common/Makefile
  sed -i '/@$(CC) -r/i \\t$(filter-out $(ccflags-y),$(compile)) -c -o $(obj)/$*.mod.o $(obj)/$*.mod.c' \
    {old,new}-common/Makefile
}

@test "a module that builds without kfeat's outputs is asked no probe, unless it breaks" {
  gate 0
  assert_has "$output" "compiles and links" "no probe was asked" "new  $RNEW, RDMA stack: the kernel's own"
  write a.c '#include "kfeat_config.h"' '#ifndef HAVE_O2IB' '#error no answers' '#endif' "$GPL"
  gate 0
  assert_has "$output" "probes differ"
  write a.c "$CALL" "$GPL"
  gate 1
  assert_has "$output" "src/a.c:2: error: implicit declaration of function 'strlcpy'"
}

@test "a Makefile that includes its list of objects is a Kbuild file, and a folder with none says so" {
  mv src/Kbuild src/objects.mk
  echo 'ccflags-y := -fno-such-option' >>src/objects.mk
  gate 0
  assert_has "$output" "src has no Kbuild file" "modpost and objtool were not checked"
  echo 'include $(src)/objects.mk' >src/Makefile
  gate 3
  assert_has "$stderr" "no-such-option"
}

@test "a header that the new tree has lost, and that only its own headers include, is exit 3" {
  own_trees
  echo '#include <linux/inner.h>' | tee {old,new}-common/include/linux/outer.h
  touch old-common/include/linux/inner.h
  write a.c '#include <linux/outer.h>' "$GPL"
  gate 3
  assert_has "$stderr" "the tree of $RNEW is at fault" linux/inner.h
  write a.c '#include <linux/inner.h>' "$GPL"
  gate 1
}

@test "each error behind a missing header is found, even two on one line" {
  own_trees
  echo 'int first(void); extern int second;' >old-common/include/linux/gone.h
  write a.c '#include <linux/gone.h>' 'int f(void) { return first() + second; }' "$GPL"
  printf '0x1\t%s\tvmlinux\tEXPORT_SYMBOL\t\n' first second >>"$OLD/Module.symvers"
  gate 1 --json
  [ "$(changes)" = "first=true linux/gone.h=true second=true" ]
}

@test "a tree whose modpost cannot run, or refuses every module, is exit 3" {
  own_trees
  printf '#!/bin/sh\n[ $# = 0 ] || { echo "FATAL: modpost: parse error" >&2; exit 1; }\n' >"$NEW/scripts/mod/modpost"
  gate 3
  assert_has "$stderr" "builds no empty module either"
  printf '\177ELF' >"$NEW/scripts/mod/modpost"
  gate 3
  assert_has "$stderr" "modpost cannot run on this machine"
  rm src/Kbuild
  gate 3
  assert_lacks "$output" "compiles and links"
}

@test "an error that only a full compile gives on the old side is exit 3" {
  write a.c 'void refused(void) __attribute__((error("too old")));' \
    'void f(void) { if (sizeof(struct module) == sizeof(struct list_head)) refused(); }' "$GPL"
  gate 3
  assert_has "$stderr" "does not build on $ROLD" "too old"
  rm src/Kbuild
  gate 3
}

@test "a module and a file that only one side builds are named" {
  own_trees
  write b.c "$CALL" "$GPL"
  kbuild 'obj-m := a.o' 'obj-$(WITH_B) += b.o'
  gate 0 --old-make WITH_B=m
  assert_has "$output" "only the old side builds: b.ko" "only the old side compiles: src/b.c"
  gate 0 --old-make WITH_B=m --suggest
  assert_has "$stderr" "only the old side builds: b.ko"
}

@test "EXTRA_CFLAGS is the cause of a lost -I, and a lost -D is named though the module builds" {
  own_trees
  mkdir old-common/scripts src/inc
  echo 'ccflags-y += $(EXTRA_CFLAGS)' >old-common/scripts/Makefile.lib
  echo 'include $(srctree)/scripts/Makefile.lib' >>old-common/Makefile
  kbuild 'obj-m := a.o' 'EXTRA_CFLAGS := -DWITH_RDMA -I$(src)/inc'
  gate 0
  assert_has "$output" "EXTRA_CFLAGS: Kbuild ignores it" "used at src/Kbuild:2" \
    "only the old side gives the compiler: -DWITH_RDMA -Isrc/inc"
  touch src/inc/own.h
  write a.c '#include <own.h>' "$GPL"
  gate 1 --json
  [ "$(changes) $(places .other_errors)" = "EXTRA_CFLAGS=true " ]
}

@test "the module's kfeat.toml gives the packs and the output folder, and a macro with no pack is named" {
  printf '%s\n' '[HAVE_OLD_COPY]' 'function = "strlcpy"' 'includes = ["linux/string.h"]' >src/p.toml
  printf '%s\n' 'probes = ["./p.toml"]' 'output = "build"' >src/kfeat.toml
  kbuild 'include $(src)/build/kfeat.mk' 'obj-m := a.o'
  write a.c '#include "build/kfeat_config.h"' '#ifndef HAVE_OLD_COPY' "$CALL" '#endif' "$GPL"
  gate 1
  assert_has "$output" "HAVE_OLD_COPY: yes -> no"
  sed -i s/ifndef/ifdef/ src/a.c
  gate 0 --probes o2ib
  assert_has "$stderr" "p.toml, which --probes leaves out"
  assert_has "$output" "src/a.c:3 tests HAVE_OLD_COPY, which no pack defines"
  [ ! -e src/build ]
}

@test "a kfeat.toml in the working directory puts the outputs there, for a module in a subfolder" {
  echo 'probes = ["o2ib"]' >kfeat.toml
  kbuild 'include $(src)/../kfeat.mk' 'obj-m := a.o'
  gate 0
  [ ! -e kfeat.mk ]
}

@test "no rule writes a real file: by a variable, a link or a script" {
  mkdir common elsewhere
  ln -s "$PWD" alias
  ln -s ../elsewhere src/out
  echo mine | tee common/{1,2,3}.h elsewhere/4.h src/{5,6}.h
  echo "echo made >$PWD/alias/src/5.h" >src/make.sh
  kbuild 'obj-m := a.o' 'UP := $(src)/..' '$(obj)/a.o: $(UP)/common/1.h' '$(UP)/common/1.h: FORCE' \
    $'\techo made | tee $@ $(GIVEN)/common/2.h $(INHERITED)/common/3.h $(src)/out/4.h $(PWD)/6.h' \
    $'\tsh $(src)/make.sh && test -z "$(FAIL)"'
  local before
  before=$(find src common elsewhere -printf '%p %T@\n')
  INHERITED=$PWD/alias gate 0 "GIVEN=$PWD"
  INHERITED=$PWD gate 1 "GIVEN=$PWD" --new-make FAIL=1
  [ "$(find src common elsewhere -printf '%p %T@\n')" = "$before" ]
}

@test "a folder above the module that only the environment names is copied too" {
  mkdir common
  echo mine >common/made.h
  kbuild 'obj-m := a.o' '$(obj)/a.o: $(TOP)/common/made.h' '$(TOP)/common/made.h: FORCE ; echo made >$@'
  TOP=$PWD gate 0
  [ "$(cat common/made.h)" = mine ]
}

@test "a modpost that only warns, as RHEL 8's does, passes a module that the next one refuses" {
  own_trees
  sed -i 's/ERROR:/WARNING:/; s/exit 1;/crc=0;/' "$OLD/scripts/mod/modpost"
  write a.c 'int peer(void);' 'int f(void) { return peer(); }' "$GPL"
  NEW=$OLD gate 0
  gate 1
  assert_has "$output" 'src/a.c: ERROR: modpost: "peer" [src/a.ko] undefined!'
  assert_lacks "$output" "Error 1"
  cp "$OLD/scripts/mod/modpost" "$NEW/scripts/mod"
  write a.c 'long copy(char *) asm("strlcpy");' 'long f(char *s) { return copy(s); }' "$GPL"
  gate 0
  assert_has "$output" "the module will not load: strlcpy"
}

@test "an objtool that stops the build on the new side breaks it, with its own line" {
  own_trees
  sed -i '/^\t$(compile) -c/a \\t@! nm $@ | grep -q leave || { echo "$@: error: objtool: leave: naked return" >\&2; exit 1; }' \
    new-common/Makefile
  write a.c 'void leave(void) {}' "$GPL"
  gate 1
  assert_has "$output" "src/a.o: error: objtool: leave: naked return"
  assert_lacks "$output" "Error 1"
}

@test "a namespace is advised in quotes on a kernel that wants them" {
  own_trees
  echo '#define MODULE_IMPORT_NS(ns) MODULE_INFO(import_ns, ns)' >>new-common/include/linux/module.h
  sed -i 's/\tkfree\t.*/&HEAP/' "$NEW/Module.symvers"
  write a.c 'void f(void *p) { kfree(p); }' "$GPL"
  rm src/Kbuild
  gate 1
  assert_has "$output" 'MODULE_IMPORT_NS("HEAP")'
}

@test "without a Kbuild file, a C file counts though another of its name is included" {
  rm src/Kbuild
  write a.c '#include "ops.c"' "$GPL"
  write ops.c
  write sub/ops.c "$CALL"
  gate 1
  assert_has "$output" "used at src/sub/ops.c:2"
}

@test "a local variable hides a kernel's name in its own function only" {
  write a.c 'void *f(void) { return strlcpy; }' 'long g(long n) { long strlcpy = 2 * n; return strlcpy; }'
  kfeat 1 diff "$OLD" "$NEW" --source src --json
  [ "$(jq -c '[.source[] | .name, .uses]' <<<"$output")" = '["strlcpy",["src/a.c:2"]]' ]
}

@test "a macro's parameter is no use of a member of that name inside a kernel's macro" {
  own_trees
  printf '%s\n' 'struct entry { const char *fmt; };' \
    '#define say(text) ({ static struct entry e = { .fmt = text }; e.fmt; })' >>old-common/include/linux/module.h
  echo '#define say(text) (text)' >>new-common/include/linux/module.h
  write a.c '#define log(fmt) say(fmt)' 'const char *f(void) { return log("a"); }'
  kfeat 0 diff "$OLD" "$NEW" --source src --probes "$CASES/drift/driver/pack.toml" --json --fail-on breaks
  [ -z "$(changes)" ]
}
