#!/usr/bin/env bats
# diff --suggest, on real changes between Debian's two kernels.
# shellcheck disable=SC2154  # bats sets output

load ../cli/lib/common
load ../cli/lib/drift
load ../cli/lib/matrix
load ../cli/lib/ofed

@test "a suggestion reuses what a given or a built-in pack asks, and marks a harmless change" {
  write m.c '#include <linux/sysctl.h>' 'void *handler = proc_dointvec;' \
    'int f(struct ctl_table *table, int write, void *buffer, size_t *size, loff_t *at);' \
    'struct ctl_table entry = {.proc_handler = f};'
  kfeat 1 diff "$K61" "$K612" --source src --suggest
  assert_has "$output" '# Harmless: this change breaks no line of the source.
[HAVE_PROC_DOINTVEC_CONST]' '# old: no, new: yes
# Test the built-in HAVE_CONST_CTR_TABLE'
  echo "$output" >first.toml
  kfeat 0 configure --with-linux "$K612" --probes ./first.toml
  grep -qx '#define HAVE_CONST_CTR_TABLE 1' kfeat_config.h
  kfeat 1 diff "$K61" "$K612" --source src --probes ./first.toml --suggest
  assert_has "$output" 'Your HAVE_PROC_DOINTVEC_CONST already asks'
  assert_lacks "$output" '[HAVE_'
}

@test "a suggestion names a header that drivers may include" {
  write m.c '#include <linux/unaligned.h>' 'int f(void *p) { return get_unaligned_le16(p); }'
  kfeat 1 diff "$K612" "$K61" --source src --suggest
  assert_has "$output" 'includes = ["asm/unaligned.h"]'
  assert_lacks "$output" asm-generic
}

@test "one suggestion covers any number of targets, with each change once" {
  errata_tree a 6.1.0-a 'int demo_one(int), demo_two(int);'
  errata_tree b 6.1.0-b 'int demo_one(int, int), demo_two(int);'
  errata_tree c 6.1.0-c 'int demo_one(int, int);'
  write m.c '#include <linux/demo.h>' 'int f(void) { return demo_one(1) + demo_two(2); }'
  kfeat 1 diff ./a ./b ./c KCFLAGS=-DUNUSED --no-symvers --without-o2ib --source src --suggest
  diff - <(grep '^[#[]' <<<"$output") <<'END'
# 6.1.0-a: no, 6.1.0-b: yes, 6.1.0-c: yes
[HAVE_DEMO_ONE_2ARGS]
# 6.1.0-a: yes, 6.1.0-b: yes, 6.1.0-c: no
[HAVE_DEMO_TWO]
END
}

@test "KFEAT_IMPORT_NS imports a namespace on both sides of 6.13, and --suggest points to it" {
  # 6.12, with MODULE_IMPORT_NS as 6.13 has it.
  mkdir later source
  cp -rL "$K612/." later
  cp -rs "$K612_COMMON"/{arch,include} source
  cp -rL "$K612_COMMON"/{Makefile,scripts} source
  echo "include $PWD/source/Makefile" >later/Makefile
  sed -i 's/^#define MODULE_IMPORT_NS(ns).*/#define MODULE_IMPORT_NS(ns) MODULE_INFO(import_ns, ns)/' \
    source/include/linux/module.h
  write m.c '#include <linux/dma-buf.h>' 'void *use = dma_buf_put;' 'MODULE_IMPORT_NS(DMA_BUF);' 'MODULE_LICENSE("GPL");'
  echo 'obj-m := m.o' >src/Kbuild
  echo 'A.kconfig = "MODULES"' >p.toml
  kfeat 1 diff "$K612" ./later --probes ./p.toml --source src --kbuild --suggest
  assert_has "$output" '# No probe mends this error on' 'write KFEAT_IMPORT_NS(NAME)'
  assert_lacks "$output" 'meets no drift'
  sed -i 's/^MODULE_IMPORT_NS/#include "kfeat_config.h"\nKFEAT_IMPORT_NS/' src/m.c
  kfeat 0 diff "$K612" ./later --probes ./p.toml --source src --fail-on breaks
}

@test "a change that shares a faulty line is not called harmless, and the driver's own names stay free" {
  errata_tree old 6.1.0-old 'struct demo { int n; void (*cb)(int); };'
  errata_tree new 6.1.0-new 'struct demo { void (*cb)(long); };'
  write m.c '#include <linux/demo.h>' '#define HAVE_DEMO_N 0' 'static void cb(int a) {}' \
    'void f(struct demo *d) { d->cb = cb; d->n = 1; }'
  kfeat 1 diff ./old ./new --without-o2ib --source src --suggest
  assert_has "$output" '[HAVE_DEMO_CB_LONG]' '[HAVE_DEMO_N_2]'
  assert_lacks "$output" Harmless
}
