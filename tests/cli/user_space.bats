#!/usr/bin/env bats
# User-space probes, on the C library and on a library made here; and modalias.
# shellcheck disable=SC2030,SC2031,SC2154  # each test has its own environment; bats sets stderr

load lib/common
load lib/tiny

setup() {
  common_setup
  # No kernel can be found here, and none is needed.
  export KFEAT_ROOT=$PWD/empty
  mkdir -p empty demo/{include/rdma,lib/pkgconfig}
  cat >demo/include/rdma/demo.h <<'EOF'
int demo_linked(int a, int b);
int demo_only_declared(void);
static inline int demo_inline(void) { return demo_linked(1, DEMO_LEVEL); }
EOF
  echo 'int demo_linked(int a, int b) { return a + b; }' | cc -shared -fPIC -x c - -o demo/lib/libdemo.so
  printf 'Name: demo\nDescription: demo\nVersion: 1\nCflags: -I%s/include -DDEMO_LEVEL=3\nLibs: -L%s/lib -ldemo\n' \
    "$PWD/demo" "$PWD/demo" >demo/lib/pkgconfig/demo.pc
  cat >pack.toml <<'EOF'
space = "user"
pkg-config = ["demo"]
package = "libdemo-dev"
includes = ["rdma/demo.h"]
ARITY = { arity = "demo_linked" }
LEVEL = { value = "DEMO_LEVEL" }
ABSENT = { function = "demo_absent" }
NO_KERNEL = { constant = "__KERNEL__" }
FROM_CFLAGS = { value = "MINE + OWN", cflags = ["-DOWN=2"] }
INLINE_LINKS = { code = "return demo_inline();", link = true }
ONLY_COMPILES = { code = "return demo_only_declared();" }
DOES_NOT_LINK = { code = "return demo_only_declared();", link = true }
DROPS_CONST = { code = "const char *c = 0; char *p = c; return *p;" }
OTHER_LIBRARY = { code = "", link = true, libs = ["-lnowhere"] }
EOF
}

@test "user-space probes use pkg-config and CFLAGS, really link, and agree between the engines" {
  for engine in fast kbuild; do
    PKG_CONFIG_PATH=$PWD/demo/lib/pkgconfig CFLAGS="-DMINE=5 -O2 -w -ffunction-sections -Wl,--gc-sections" \
      kfeat 0 configure --probes ./pack.toml --engine "$engine" --without-o2ib
    assert_answers ARITY=2 LEVEL=3 ABSENT=no NO_KERNEL=no FROM_CFLAGS=7 INLINE_LINKS=yes ONLY_COMPILES=yes \
      DOES_NOT_LINK=no DROPS_CONST=no OTHER_LIBRARY=skipped
  done
  printf '#include "kfeat_config.h"\nint main(void) { return LEVEL - 3; }\n' >main.c
  cc -Wall -Werror main.c -o main
  ./main
}

@test "a library that is not installed skips its probes, names the package, and is seen once it is there" {
  kfeat 0 configure --probes ./pack.toml
  assert_answers ARITY=skipped INLINE_LINKS=skipped
  assert_has "$(cat kfeat_config.h)" "pkg-config does not find demo; install libdemo-dev"
  export PKG_CONFIG_PATH=$PWD/demo/lib/pkgconfig
  kfeat 0 configure --probes ./pack.toml
  assert_answers ARITY=2 DOES_NOT_LINK=no
  echo 'int demo_only_declared(void) { return 0; }' | cc -shared -fPIC -x c - -o demo/lib/libdemo.so
  kfeat 0 configure --probes ./pack.toml
  assert_answers INLINE_LINKS=no DOES_NOT_LINK=yes
}

@test "a sysroot's headers and pkg-config files stand in for this machine's" {
  mkdir -p root/usr/{include/demo,lib/pkgconfig}
  echo '#define IN_ROOT 9' >root/usr/include/demo/rooted.h
  printf 'Name: r\nDescription: r\nVersion: 1\nCflags: -I/usr/include/demo\n' >root/usr/lib/pkgconfig/rooted.pc
  cat >pack.toml <<'EOF'
space = "user"
ROOTED = { value = "IN_ROOT", includes = "rooted.h", pkg-config = "rooted" }
HOST_HEADER = { header = "stdio.h" }
HOST_LIBRARY = { header = "xxhash.h", pkg-config = "libxxhash" }
EOF
  kfeat 0 configure --probes ./pack.toml --sysroot root
  assert_answers ROOTED=9 HOST_HEADER=no HOST_LIBRARY=skipped
  kfeat 0 configure --probes ./pack.toml
  assert_answers ROOTED=skipped HOST_HEADER=yes HOST_LIBRARY=yes
}

@test "kernel and user-space probes share a run, each with its own headers" {
  cat >pack.toml <<'EOF'
IN_KERNEL = { header = "stdio.h" }
IN_USER = { header = "stdio.h", space = "user" }
EOF
  kfeat 0 configure --probes ./pack.toml --with-linux "$KOLD"
  assert_answers IN_KERNEL=no IN_USER=yes
}

@test "explain shows a user-space probe's declaration, and a command that repeats it" {
  export PKG_CONFIG_PATH=$PWD/demo/lib/pkgconfig
  kfeat 0 explain ARITY --probes ./pack.toml --json
  [ "$(jq -r '.declarations[0] | "\(.origin) \(.line) \(.text)"' <<<"$output")" = "system 1 int demo_linked(int a, int b);" ]
  bash -c "$(jq -r .command <<<"$output")"
}

@test "a broken user-space toolchain is exit 3, and a kernel's question in user space is exit 2" {
  export PKG_CONFIG_PATH=$PWD/demo/lib/pkgconfig
  kfeat 3 configure --probes ./pack.toml CC=no-such-compiler
  assert_has "$stderr" no-such-compiler
  kfeat 3 configure --probes ./pack.toml LDFLAGS=-Wl,--no-such-option
  assert_has "$stderr" --no-such-option
  echo 'WRONG = { exported = "kfree" }' >>pack.toml
  kfeat 2 configure --probes ./pack.toml
  assert_has "$stderr" pack.toml:15 "question about a kernel"
}

@test "modalias names the module that drives a device, and cannot be asked without depmod's index" {
  mkdir -p module "root/lib/modules/$ROLD"
  printf '#include <linux/module.h>\nMODULE_ALIAS("pci:v000019E5d0000A222sv*");\nMODULE_LICENSE("GPL");\n' >module/hns_demo.c
  echo 'obj-m := hns_demo.o' >module/Kbuild
  make -s -C "$KOLD" M="$PWD/module" modules
  cp module/hns_demo.ko "root/lib/modules/$ROLD"
  cat >pack.toml <<'EOF'
DRIVEN = { modalias = "pci:v000019E5d0000A222sv00000000sd00000000bc02sc00i00" }
ORPHAN = { modalias = "pci:v000019E5d0000FFFFsv00000000sd00000000bc02sc00i00" }
EOF
  kfeat 3 configure --probes ./pack.toml --with-linux "$KOLD" --modules-root root
  assert_has "$stderr" depmod
  PATH=$PATH:/usr/sbin depmod -b root "$ROLD" 2>/dev/null
  kfeat 0 configure --probes ./pack.toml --with-linux "$KOLD" --modules-root root
  assert_answers DRIVEN=yes ORPHAN=no
  assert_has "$output" "yes (hns_demo)"
}
