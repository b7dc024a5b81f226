#!/usr/bin/env bats
# Each child process fails in turn, and each file of the target is damaged in turn: see sweep/sweep.py.
# KFEAT_SWEEP is "all", a number of faults, or a pattern such as "Module.symvers: empty".

load ../cli/lib/common
load ../cli/lib/ofed

# sweep PACK COUNT TARGET...: the counts go to bats's own output.
sweep() {
  local pack=$BATS_TEST_DIRNAME/sweep/$1.toml count=$2
  shift 2
  { grep -E '^(space|pkg-config) ' "$pack" || true; echo 'FIRST.header = "linux/types.h"'; } >first.toml
  python3 "$BATS_TEST_DIRNAME/sweep/sweep.py" --pack "$pack" --first-pack ./first.toml \
    --cases "${KFEAT_SWEEP:-$count}" --seed "${KFEAT_SEED:-1}" -- "$KFEAT" configure "$@" |
    sed -u 's/^/# /' >&3
  [ "${PIPESTATUS[0]}" -eq 0 ]
}

# A library in ./target, which pkg-config finds.
make_library() {
  mkdir -p target/{include,lib}
  cat >target/include/demo_types.h <<'END'
#ifndef DEMO_TYPES_H
#define DEMO_TYPES_H
struct demo { int port; };
struct demo_opaque;
enum { DEMO_PORTS = 2 };
#endif
END
  cat >target/include/demo.h <<'END'
#ifndef DEMO_H
#define DEMO_H
#include <demo_types.h>
int demo_open(struct demo *demo, int port);
int demo_unwritten(void);
#define demo_open_first(demo) demo_open(demo, 1)
#endif
END
  echo 'int demo_open(void *demo, int port) { return port; }' |
    gcc -shared -fPIC -x c - -o target/lib/libdemo.so
  printf '%s\n' "prefix=$PWD/target" 'Name: demo' 'Description: a library' 'Version: 1' \
    "Cflags: -I\${prefix}/include -DDEMO_LEVEL=42" "Libs: -L\${prefix}/lib -ldemo" >target/lib/demo.pc
  export PKG_CONFIG_LIBDIR=$PWD/target/lib SWEEP_HEADER=$PWD/target/include/demo_types.h
}

# A copy of Debian's 6.1 in ./target, with one installed module.
copy_kernel() {
  local modules=target/lib/modules/$R61
  mkdir -p target/common/arch "$modules"
  cp -rL "$K61" target/kernel
  cp -rL "$K61_COMMON"/{Makefile,include,scripts} target/common
  cp -rL "$K61_COMMON/arch/x86" target/common/arch
  echo "include $PWD/target/common/Makefile" >target/kernel/Makefile
  echo 'const char alias[] __attribute__((section(".modinfo"))) = "alias=demo:1";' |
    gcc -c -x c - -o "$modules/demo.ko"
  PATH=$PATH:/usr/sbin depmod -b target "$R61" 2>/dev/null
}

# An OFED installed in ./target. Its headers, linux/module.h among them, are as short as the gate
# allows, so that a compile takes milliseconds.
install_small_ofed() {
  local ofed=target/usr/src/ofa_kernel/x86_64/$R61
  make_ofed "$ofed" "$K61"
  ofed_export "$ofed" ofed_last_export
  rm -r "$ofed"/include/rdma/*
  mkdir "$ofed/backports"
  touch "$ofed/backports/backport.h"
  sed -i "s|^BACKPORT_INCLUDES=|&-I\${CWD}/backports|" "$ofed/configure.mk.kernel"
  guarded "$ofed/include/linux/module.h" '#include <asm-generic/int-ll64.h>' '#define MODULE_LICENSE(text)'
  guarded "$ofed/include/rdma/ib_verbs.h" 'struct ib_device { int a; };'
  guarded "$ofed/include/rdma/ib_cm.h" 'struct ib_cm_id { int a; };'
  guarded "$ofed/include/rdma/rdma_cm.h" 'struct rdma_cm_id { int a; };' \
    'void rdma_destroy_id(struct rdma_cm_id *id);' 'void rdma_unexported(void);'
  export KFEAT_ROOT=$PWD/target SWEEP_HEADER=$PWD/$ofed/include/rdma/rdma_cm.h
}

# guarded HEADER LINE...
guarded() {
  local guard
  guard=SMALL_$(basename "$1" .h)
  printf '%s\n' "#ifndef $guard" "#define $guard" "${@:2}" '#endif' >"$1"
}

@test "no fault in a user-space tool or library becomes an answer" {
  make_library
  sweep user 18
}

@test "no fault in Kbuild, a kernel tree or an OFED becomes an answer" {
  copy_kernel
  install_small_ofed
  sweep kernel 10 --with-linux "$PWD/target/kernel" --modules-root "$PWD/target"
}
